import pytest

from tcrowd_desktop import Project, TCrowdError


def value_of(project, item, question):
    return project.infer().tasks.set_index(["item", "question"]).loc[item, question]["value"]


@pytest.fixture
def answered(project):
    for item, kinds in {"pet0": "cat cat cat", "pet1": "cat dog fox", "pet2": "dog dog dog"}.items():
        for worker, kind in zip(("ann", "bob", "cy"), kinds.split(), strict=True):
            project.submit(worker, item, {"kind": kind})
    return project


def test_the_queue_starts_with_the_likeliest_error_and_leaves_out_fixed_tasks(answered):
    queue = answered.review_queue()
    assert (queue["item"][0], len(queue)) == ("pet1", 3)
    assert queue["error"].is_monotonic_decreasing
    answered.decide("pet1", "kind", "fox")
    answered.set_gold("pet2", "kind", "dog")
    assert list(answered.review_queue()["item"]) == ["pet0"]


def test_a_decision_survives_new_answers_and_reopening_until_it_is_released(answered):
    answered.decide("pet0", "kind", "Fox ")
    answered.add_worker("di")
    answered.submit("di", "pet0", {"kind": "cat"})
    with Project.open(answered.path) as other:
        assert value_of(other, "pet0", "kind") == "fox"
    answered.release("pet0", "kind")
    assert value_of(answered, "pet0", "kind") == "cat"


def test_any_task_can_become_gold_but_only_with_a_valid_value(project):
    project.set_gold("pet5", "age", "2,5")
    assert value_of(project, "pet5", "age") == 2.5
    assert project.snapshot().table.known.is_gold.tolist() == [True]
    with pytest.raises(TCrowdError, match="outside the range"):
        project.set_gold("pet5", "age", 99)


def test_an_excluded_workers_answers_are_kept_but_not_counted(answered):
    answered.exclude_worker("ann")
    answered.exclude_worker("bob")
    assert value_of(answered, "pet1", "kind") == "fox"
    assert (len(answered.snapshot().table), len(answered.snapshot().answers)) == (3, 9)
    answered.exclude_worker("ann", excluded=False)
    assert len(answered.snapshot().table) == 6


def test_merged_workers_keep_the_later_answer_and_hold_no_task_twice(project):
    project.submit("bob", "pet0", {"kind": "cat", "age": 3})
    project.submit("ann", "pet0", {"kind": "dog"})
    tasks = project.propose("ann", 12).query("item == 'pet3'")
    for worker in ("ann", "bob"):
        project.reserve(worker, tasks)
    project.merge_workers("ann", into="bob")
    assert sorted(project.answers()[["worker", "question", "value"]].to_numpy().tolist()) == [
        ["bob", "age", 3],
        ["bob", "kind", "dog"],
    ]
    assert list(project.snapshot().worker_names) == ["bob", "cy"]
    assert len(project.snapshot().pending.task) == len(tasks) > 0
    with pytest.raises(TCrowdError, match="two different"):
        project.merge_workers("bob", into="bob")

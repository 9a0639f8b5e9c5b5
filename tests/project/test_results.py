from tcrowd_desktop import Project


def test_a_damaged_stored_result_is_computed_again(project):
    project.submit("ann", "pet0", {"kind": "dog"})
    project.infer()
    project.file.db.execute("UPDATE result SET arrays = substr(arrays, 1, 200)")
    project.close()
    with Project.open(project.path) as reopened:
        assert reopened.infer().tasks["value"][0] == "dog"


def test_one_more_answer_shows_at_once_and_a_correction_too(project):
    with project.change("Fill"):
        project.add_items({f"more{n}": {} for n in range(60)})
        for n in range(60):
            for worker in ("ann", "bob"):
                project.submit(worker, f"more{n}", {"kind": ["cat", "dog", "fox"][n % 3]})
    fitted = project.infer()
    project.submit("ann", "pet0", {"kind": "dog"})
    assert project.latest().tasks["value"][0] == "dog"
    assert project.latest().estimate.quality is fitted.estimate.quality
    project.submit("ann", "pet0", {"kind": "fox"})
    assert project.latest().tasks["value"][0] == "fox"
    project.submit("ann", "more0", {"kind": "fox"})
    assert project.latest().tasks.set_index(["item", "question"])["confidence"]["more0", "kind"] < 0.9


def test_closing_keeps_the_newest_result(project):
    for worker in ("ann", "bob"):
        project.submit(worker, "pet0", {"kind": "dog"})
        project.infer()
    project.close()
    steps = []
    with Project.open(project.path) as reopened:
        reopened.infer(on_step=steps.append)
    assert not steps

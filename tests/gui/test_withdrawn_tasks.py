from tcrowd_desktop import Question


def test_the_window_withdraws_an_open_task_that_a_decision_rules_out(project, show, settle):
    project.add_question(Question("breed", "text", only_if={"kind": ("dog",)}))
    project.submit("ann", "pet0", {"kind": "dog"})
    project.hand_out_items(["pet0"], "bob", "breed")
    show(project)
    assert len(project.queue("bob")) == 1
    project.decide("pet0", "kind", "cat")
    settle()
    assert project.queue("bob") == []

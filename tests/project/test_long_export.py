def test_answers_come_out_the_same_however_they_are_sliced(project, tmp_path, monkeypatch):
    for n, worker in enumerate(["ann", "bob", "cy"] * 2):
        project.submit(worker, f"pet{n}", {"kind": "cat"} | ({"age": n} if n > 2 else {}))
    project.export(tmp_path / "whole.csv", "answers")
    monkeypatch.setattr("tcrowd_desktop.exchange.writing._ROWS_AT_ONCE", 2)
    assert project.export(tmp_path / "sliced.csv", "answers") == 9
    assert (tmp_path / "sliced.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()

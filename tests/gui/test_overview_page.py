def test_the_simulated_team_lowers_uncertainty(demo, settle, qtbot):
    session, page = demo.session, demo.show_page("Overview")
    before = session.analysis
    page.play.click()
    qtbot.waitUntil(lambda: len(session.snapshot.answers) > len(before.table) + 100, timeout=60_000)
    page.play.click()
    settle()
    assert session.analysis.estimate.confidence.mean() > before.estimate.confidence.mean()

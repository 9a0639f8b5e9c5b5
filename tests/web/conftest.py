import shutil

import pandas as pd
import pytest

from tcrowd_desktop.web.server import Server

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def give(project):
    """Hands items to a worker, and returns their link's secret."""

    def give(worker, items, questions=("kind", "age")):
        parts = [q.name for q in project.snapshot().questions if q.name in questions or q.tick_set in questions]
        project.reserve(worker, pd.DataFrame([(i, q) for i in items for q in parts], columns=["item", "question"]))
        return project.make_links([worker])[worker]

    return give


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium on PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def server(project):
    with Server(project, port=0, threads=6) as server:
        yield server


@pytest.fixture
def context(browser, server, request):
    """Fails the test on a script error, or a request to anywhere else. Its parameter holds options, such as a size."""
    with browser.new_context(**getattr(request, "param", {})) as context:
        errors, requests = [], []
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: requests.append(request.url))
        context.on("dialog", lambda dialog: dialog.accept())
        yield context
    assert not errors
    assert all(url.startswith((f"{server.address}/", "data:")) for url in requests)


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def visit(project, page, server, give):
    """Hands items to Ann and opens her page, which is returned. She has read the guidelines."""

    def visit(items, questions=("kind", "age")):
        project.mark_guidelines_seen("ann", project.guideline_news("ann").version)
        page.goto(server.url(give("ann", items, questions)))
        page.wait_for_selector("#desk")
        return page

    return visit

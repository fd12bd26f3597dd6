"""One real server and real browsers. A page fails its test on any error or outside request."""

from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import driving
from tests.conftest import missing

expect.set_options(timeout=driving.PATIENCE_MS)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="session")
def launched():
    """Gives a browser by its name. Each is started once, when a test first asks for it."""
    with sync_playwright() as playwright:
        yield cache(lambda name: driving.launch(playwright, name))


@pytest.fixture
def browser(request, launched):
    name = getattr(request, "param", "chromium")
    if not getattr(driving, name.upper()):
        missing(f"{name.title()} on the PATH (or set GCNVIZ_{name.upper()})")
    return launched(name)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("server") / "log"
    with path.open("w") as log, driving.serve(log=log) as server:
        yield server
    assert "Traceback" not in path.read_text()


@pytest.fixture
def open_page(browser):
    """Opens a URL in a new browser profile. To save time, stops train `ahead` only if wanted.

    A page that `is_broken` on purpose may have errors.
    """
    pages, faults = [], []

    def requested(request):
        if urlsplit(request.url).hostname not in (None, "localhost"):
            faults.append(f"a request to {request.url}")

    def open_page(url, *size, ahead=False, is_broken=False, **options):
        pages.append(page := driving.new_page(browser, *size, ahead=ahead, **options))
        if not is_broken:
            page.on("console", lambda said: said.type == "error" and faults.append(said.text))
            page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", requested)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        if not page.is_closed():
            assert page.get_by_test_id("stException").count() == 0
        page.context.close()
    assert faults == []


@pytest.fixture
def visit(server, open_page):
    """Opens one of the app's links."""
    return lambda link="/", *size, **options: open_page(server.url + link, *size, **options)

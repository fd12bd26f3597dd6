"""One real server and one Chromium. A page fails its test on any error or outside request."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import driving

expect.set_options(timeout=driving.PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    if not driving.CHROMIUM:
        reason = "needs Chromium on the PATH (or set GCNVIZ_CHROMIUM)"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("server") / "log"
    with path.open("w") as log, driving.serve(log=log) as server:
        yield server
    assert "Traceback" not in path.read_text()


@pytest.fixture
def open_page(browser):
    """Opens a URL in a new browser profile. To save time, stops train `ahead` only if wanted."""
    pages, faults = [], []

    def requested(request):
        if urlsplit(request.url).hostname not in (None, "localhost"):
            faults.append(f"a request to {request.url}")

    def open_page(url, *size, ahead=False, **options):
        pages.append(page := driving.new_page(browser, *size, ahead=ahead, **options))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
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

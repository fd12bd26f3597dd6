"""The app under a prefix, through a real nginx with the configuration of docs/hosting.md."""

import re
import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import driving
from benchmarks.driving import ROOT, drag_depth, drawn, find_node, press, to_the_end
from gcnviz.cli.app import base_path, main_script
from tests.browser.installed import PREFIX as KEPT
from tests.conftest import missing

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
MANUAL = (ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
STRIPPED = "/user/ann/proxy/8501"
CONNECTION = "data-test-connection-state"
KARATE = "?graph=karate&epochs=10"


@pytest.fixture(scope="module")
def port():
    """One for all, since a browser compiles Streamlit anew for each address."""
    return driving.free_port()


@pytest.fixture
def proxy(tmp_path, port):
    """Puts nginx before a server, with any more `rules`, and gives the address of the prefix.

    A second call replaces the first, at the same address.
    """
    if not NGINX:
        missing("nginx on the PATH")

    def proxy(server, prefix=STRIPPED, rules=""):
        location = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1].replace(KEPT, prefix)
        upstream = server.url + ("/" if prefix == STRIPPED else "")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        stack.close()
        (tmp_path / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid pid; events {{}}
            http {{
                access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
                server {{
                    listen 127.0.0.1:{port}; {rules}
                    {location.replace("http://localhost:8501", upstream)}
                }}
            }}""")
        command = [NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"]
        return stack.enter_context(driving.listening(command, port)).url + prefix

    with ExitStack() as stack:
        yield proxy


def charted(page):
    expect(drawn(page).locator(".gv-plot .main-svg").first).to_be_visible()


def test_uploads_and_downloads_work_under_a_prefix_that_is_kept(installed, proxy, open_page):
    home = proxy(installed, KEPT)
    page = open_page(f"{home}/data/?epochs=5", is_broken=True)  # Until the slash is taken off.
    upload(page, home)
    charted(page)


def test_the_player_and_its_links_work_under_a_prefix_that_is_stripped(server, proxy, open_page):
    home = proxy(server)
    page = open_page(f"{home}/{KARATE}")  # Any request that fails is an error in its console.
    charted(page)
    drag_depth(page, 4)
    drawn(page, depth=4, epoch=10)
    link = page.locator(".gv-notes a").first.evaluate("link => link.href")
    assert link.startswith(f"{home}/") and "graph=karate" in link
    find_node(page, 16)
    expect(page.get_by_test_id("inspector")).to_contain_text("Node 16 at epoch 10")

    page.get_by_role("link", name="Depth", exact=True).click()
    expect(page).to_have_url(re.compile(rf"^{home}/depth\?graph=karate"))
    drawn(page, at=0)
    page.go_back()
    expect(page).to_have_url(re.compile(rf"^{home}/\?graph=karate&depth=4"))
    drawn(page, depth=4, epoch=10)


def upload(page, home):
    samples = [ROOT / "assets" / f"sample-{part}.csv" for part in ("edges", "nodes")]
    page.locator("input[type=file][multiple]").set_input_files(samples)
    expect(page).to_have_url(re.compile(rf"^{home}/data\?graph=file-.*epochs=5"))
    page.reload()
    press(page, "Train on it")
    expect(page).to_have_url(re.compile(rf"^{home}/\?graph=file-"))
    expect(page.get_by_text("Coloured by predicted class")).to_be_visible()
    to_the_end(page)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="predictions.csv").click()
    assert "\nÉperholt," in download.value.path().read_text(encoding="utf-8-sig")
    paths = [each["path"] for each in page.context.cookies() if each["name"] == "gcnviz_viewer"]
    assert paths == [urlsplit(home).path]


def test_the_variable_for_the_prefix_is_read_as_streamlit_reads_it(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "by/variable/")
    assert base_path(main_script()).strip("/") == "by/variable"


def refusing(path, answer):
    return f"location ~ {path} {{ types {{}} default_type text/html; return {answer}; }}"


def says(page, words):
    expect(page.get_by_text(re.compile(words)).first).to_be_visible()


def test_each_part_that_cannot_be_fetched_is_named_with_its_status(server, proxy, open_page):
    home = proxy(server, rules=refusing("/svg.js", 404))
    page = open_page(f"{home}/{KARATE}", is_broken=True, is_cold=True)
    says(page, rf"The player .* {STRIPPED}/gcnviz/player/svg\.js answered HTTP 404\. .* the proxy")
    proxy(server, rules=refusing("/reel/", 502) + refusing("/plotly", 444))  # 444 hangs up.
    page.reload()
    says(page, r"The pictures .*/reel/\w+ answered HTTP 502\. .* still running")
    proxy(server, rules=refusing("/plotly", 444) + refusing("/stop/", "200 '<p>Log in</p>'"))
    page.goto(f"{home}/{KARATE}&epoch=10")
    says(page, r"This chart .*/plotly\.min\.js did not answer\. .* still running")
    says(page, r"slider's stops .*/stop/.* HTTP 200, but with something else\. .* log in")
    page.route(re.compile("-inspector"), lambda route: route.fulfill(status=503))
    find_node(page, 16)
    expect(page.get_by_test_id("inspector")).to_contain_text("HTTP 503")
    page.unroute_all()
    expect(page.get_by_test_id("inspector")).to_contain_text("Node 16 at epoch 10")


def test_an_idle_tab_loses_no_action_to_a_restart(server, proxy, open_page):
    """The proxy turns to a new server, which knows nothing of the tab."""
    page = open_page(f"{proxy(server)}/{KARATE}", charts=False, is_broken=True)
    driving.diagnosed(page)
    proxy(server, rules=refusing("/_stcore/", 502))
    expect(page.get_by_test_id("stApp")).not_to_have_attribute(CONNECTION, "CONNECTED")
    with driving.serve() as restarted:
        proxy(restarted)
        expect(page.get_by_test_id("stApp")).to_have_attribute(CONNECTION, "CONNECTED")
        drag_depth(page, 24)
        expect(page).to_have_url(re.compile("depth=24"), timeout=40_000)
        drawn(page, depth=24, epoch=10)

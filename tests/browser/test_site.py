"""Presenting the lessons from a published site, whose slides are the app's own."""

import re
import sys
from concurrent.futures import Future
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.driving import drag_depth, drawn, press, serve
from gcnviz.lessons import all_lessons
from gcnviz.lessons.controls import stops
from gcnviz.publishing import contents, recordings, site
from tests.browser import slides
from tests.browser.slides import at

FILE_SERVER = (sys.executable, "-m", "http.server", "--bind", "localhost")
PHONE = 390, 844


@pytest.fixture(scope="module")
def published(tmp_path_factory, lesson_runs):
    """Every step, with fewer stops, sliders and frames than a real site."""

    def own_stops(step, revealed, name):
        """Only the filters, which train nothing, and one depth keep their other values."""
        if step.view == "filters" or step is all_lessons()["over-smoothing"].steps[1]:
            return stops(step, revealed, name)
        return stops(replace(step, stops={name: ("",)}), revealed, name)

    def here(record, *arguments):
        (future := Future()).set_result(record(*arguments))
        return future

    root = tmp_path_factory.mktemp("www")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GCNVIZ_CACHE", str(tmp_path_factory.mktemp("thinned")))
        patch.setattr("gcnviz.lessons.controls.FEW", 2)
        patch.setattr("gcnviz.lessons.controls.stops", own_stops)
        patch.setattr("gcnviz.views.depth_stops.STOPS", (1, 2, 4, 16))
        patch.setattr(recordings.POOL, "call", here)  # Here the runs are shared with other tests.
        patch.setattr(contents, "playground_graphs", lambda: ["karate"])
        patch.setattr(contents, "REMEDIES", dict([*contents.REMEDIES.items()][:2]))
        site.publish(root / "my course" / "gcn", all_lessons())
    with serve(FILE_SERVER, root) as server:
        yield f"{server.url}/my%20course/gcn/"


@pytest.fixture
def lessons(open_page, published):
    return lambda query="", *size: open_page(f"{published}?{query}", *(size or slides.PROJECTOR))


def test_page_down_alone_walks_every_lesson_of_the_site_with_nothing_off_the_screen(lessons):
    page = lessons()
    untouched = slides.TOUCHES.keys() - slides.walk(page, slides.PLACES, [slides.PROJECTOR])
    # In a site, a number or a text is chosen from a menu of those that were recorded.
    assert untouched == {".gv-knobs [type=number]", ".gv-knobs [type=text]"}
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_reveal_moves_the_clock_to_the_answer_and_the_before_stays(lessons):
    page = lessons("lesson=over-smoothing&step=1")
    at(page, ("over-smoothing", 1, False))
    page.keyboard.press("ArrowRight")
    drawn(page, at=4)
    press(page, "Reveal")
    drawn(page, at=256)
    page.keyboard.press("ArrowLeft")
    drawn(page, at=192)
    expect(page.get_by_test_id("before")).to_have_attribute("data-at", "3")


def test_a_phone_shows_a_slide_in_one_column(lessons):
    page = lessons("lesson=filters&step=1&revealed=true&presenter=true", *PHONE)
    slide = at(page, ("filters", 1, True))
    for part in slide.locator(".gv-words, .gv-fill, header:visible").all():
        box = part.bounding_box()
        assert box["width"] > 300 and box["x"] + box["width"] <= PHONE[0]


def test_the_site_has_a_first_picture_after_a_small_download(open_page, published):
    page = open_page(published + "?lesson=derivation", is_cold=True)  # Its pictures need Plotly.
    at(page, ("derivation", 1, False))
    sizes = page.evaluate("performance.getEntriesByType('resource').map(r => r.encodedBodySize)")
    assert 1_000_000 < sum(sizes) < 3_000_000


def test_the_sites_depth_slider_shows_each_remedy_and_says_what_needs_the_app(open_page, published):
    page = open_page(published, 1024, 768)
    page.get_by_role("link", name="Playground").click()
    drawn(page, depth=2, depths_ready="true")
    drag_depth(page, 16)
    plain = drawn(page, depth=16).locator(".gv-stops").inner_text()
    score = page.get_by_test_id("score").locator("b").inner_text()
    expect(page.locator(".gv-notes p").first).to_contain_text(f"scores {score}")
    expect(page.locator(".gv-notes p").first).to_be_in_viewport(ratio=1)
    page.get_by_label("Remedy").select_option("batch")
    expect(page).to_have_url(re.compile("depth=16&remedy=batch"))
    page.reload()
    assert drawn(page, depth=16, depths_ready="true").locator(".gv-stops").inner_text() != plain
    page.get_by_test_id("network").get_by_role("button", name="Layer 1:").click()
    expect(page.get_by_role("dialog")).to_contain_text("This needs the live app")
    expect(page.get_by_role("dialog")).to_contain_text("graph=karate&norm=batch&depth=16")


def test_the_site_owns_up_to_a_link_that_it_has_not_recorded(open_page, published):
    page = open_page(published + "?lesson=filters&step=2&my-cutoff=1.9&from=course")
    expect(page.get_by_role("dialog")).to_contain_text("Not recorded here: my-cutoff=1.9")
    expect(page).to_have_url(re.compile(r"\?lesson=filters&step=2&from=course$"))
    page.keyboard.press("PageDown")
    at(page, ("filters", 2, True))
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.parametrize("check", slides.IN_APP_AND_SITE)
def test_the_clicker_and_the_controls_work_as_in_the_app(lessons, check):
    check(lessons)

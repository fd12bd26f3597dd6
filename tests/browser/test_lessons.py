"""Presenting the lessons, in the app and from a published site."""

import re
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.driving import drag_depth, drawn, press, serve
from gcnviz.lessons import all_lessons
from gcnviz.lessons.controls import stops
from gcnviz.publishing import contents, recordings, site
from gcnviz.runs import run
from tests.browser import slides
from tests.browser.slides import at

FILE_SERVER = (sys.executable, "-m", "http.server", "--bind", "localhost")
PHONE = 390, 844


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Every step, with fewer stops, sliders and frames than a real site. The app reuses them."""

    def own_stops(step, revealed, name):
        """Only a graph's filters, which train nothing, and one depth keep their other values."""
        if step.view == "filters" or step is all_lessons()["over-smoothing"].steps[1]:
            return stops(step, revealed, name)
        return stops(replace(step, stops={name: ("",)}), revealed, name)

    def with_few_frames(*arguments):
        run.KEY_EPOCHS[:] = [0, 1, 50]  # In a worker, which ends with the publishing.
        return recordings._record_shot(*arguments)

    root = tmp_path_factory.mktemp("www")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gcnviz.lessons.controls.FEW", 2)
        patch.setattr("gcnviz.lessons.controls.stops", own_stops)
        patch.setattr(recordings, "_record_shot", with_few_frames)
        patch.setattr(contents, "playground_graphs", lambda: ["karate"])
        patch.setattr(contents, "REMEDIES", dict([*contents.REMEDIES.items()][:2]))
        site.publish(root / "my course" / "gcn", all_lessons())
    with serve(FILE_SERVER, root) as server:
        yield f"{server.url}/my%20course/gcn/"


@pytest.fixture
def lessons(request, open_page):
    """Opens a link into the lessons: in the site, unless the test asks for the app."""
    if getattr(request, "param", "site") == "site":
        url = request.getfixturevalue("published")
    else:
        url = request.getfixturevalue("server").url + "/lessons"
    return lambda query="", *size: open_page(f"{url}?{query}", *(size or slides.PROJECTOR))


in_both = pytest.mark.parametrize("lessons", ["site", "app"], indirect=True)


def test_page_down_alone_walks_every_lesson_of_the_site_with_nothing_off_the_screen(lessons):
    page = lessons()
    untouched = slides.TOUCHES.keys() - slides.walk(page, slides.PLACES, [slides.PROJECTOR])
    # In a site, a number or a text is chosen from a menu of those that were recorded.
    assert untouched == {".gv-knobs [type=number]", ".gv-knobs [type=text]"}
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_page_down_walks_a_lesson_in_the_app_at_both_sizes(visit):
    page = visit("/lessons?lesson=filters", *slides.PROJECTOR)
    places = [place for place in slides.PLACES if place.lesson == "filters"]
    touched = slides.walk(page, places, [slides.PROJECTOR, slides.LARGE])
    assert {".gv-knobs [type=range]", ".gv-knobs [type=text]"} <= touched


@in_both
def test_quick_presses_all_count_and_back_undoes_one(lessons):
    page = lessons("lesson=filters&step=1")
    at(page, ("filters", 1, False))
    for key in ["PageDown"] * 5 + ["PageUp"]:
        page.keyboard.press(key)
    at(page, ("filters", 3, False))
    page.keyboard.press("PageUp")
    at(page, ("filters", 2, True))
    page.go_back()
    at(page, ("filters", 3, False))
    page.reload()
    at(page, ("filters", 3, False))
    assert page.locator(".gv-words math").count() == 1


@pytest.mark.firefox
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


@in_both
def test_a_control_changes_the_after_alone(lessons):
    page = lessons("lesson=over-smoothing&step=2&revealed=true")
    at(page, ("over-smoothing", 2, True))
    page.get_by_role("slider", name="Depth").press("ArrowLeft")
    expect(page.get_by_test_id("player")).to_contain_text(re.compile(r"Now Depth: (15|8) "))
    expect(page.get_by_test_id("before")).to_have_attribute("data-depth", "2")


def test_a_phone_shows_a_slide_in_one_column(lessons):
    page = lessons("lesson=filters&step=1&revealed=true&presenter=true", *PHONE)
    slide = at(page, ("filters", 1, True))
    for part in slide.locator(".gv-words, .gv-fill, header").all():
        box = part.bounding_box()
        assert box["width"] > 300 and box["x"] + box["width"] <= PHONE[0]


def test_a_presenter_link_on_a_phone_can_be_read_and_switched_off(visit):
    page = visit("/depth?view=layers&graph=karate&epochs=5&presenter=true", *PHONE)
    drawn(page)
    assert page.locator(".st-key-sentence").bounding_box()["width"] > 300
    page.get_by_text("Presenter", exact=True).click()
    expect(page).not_to_have_url(re.compile("presenter"))


def test_a_control_of_a_step_that_was_left_changes_nothing(visit):
    page = visit("/lessons?lesson=filters&step=1&revealed=true")
    at(page, ("filters", 1, True))
    page.get_by_role("slider", name="Cut-off").evaluate("""slider => {
        dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown" }));
        slider.dispatchEvent(new Event("change"));
    }""")
    at(page, ("filters", 2, False))
    assert "my-" not in page.url


def test_a_change_that_a_step_has_no_control_for_is_named_and_can_be_undone(visit):
    page = visit("/lessons?lesson=laplacian&step=2")
    at(page, ("laplacian", 2, False)).get_by_role("button", name="1", exact=True).first.click()
    press(page, "Undo cut 0-1")
    expect(page).not_to_have_url(re.compile("my-"))
    page.get_by_role("button", name="Explore this").click()
    expect(page).to_have_url(re.compile(r"spectrum\?graph=barbell"))


def test_a_step_that_is_refused_says_why_and_the_clicker_goes_on(visit):
    page = visit("/lessons?lesson=derivation&step=5&my-cut=0-9999")
    expect(page.get_by_role("alert")).to_contain_text("99")
    page.keyboard.press("PageUp")
    at(page, ("derivation", 4, True))
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("99")
    page.keyboard.press("PageDown")
    at(page, ("derivation", 5, True))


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
    page.get_by_label("Remedy").select_option("batch")
    expect(page).to_have_url(re.compile("depth=16&remedy=batch"))
    page.reload()
    assert drawn(page, depth=16, depths_ready="true").locator(".gv-stops").inner_text() != plain
    page.locator(".gv-strip .gv-body button").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("This needs the live app")
    expect(page.get_by_role("dialog")).to_contain_text("graph=karate&norm=batch&depth=16")


def test_the_site_owns_up_to_a_link_that_it_has_not_recorded(open_page, published):
    page = open_page(published + "?lesson=filters&step=2&my-cutoff=1.9&from=course")
    expect(page.get_by_role("dialog")).to_contain_text("Not recorded here: my-cutoff=1.9")
    expect(page).to_have_url(re.compile(r"\?lesson=filters&step=2&from=course$"))
    page.keyboard.press("PageDown")
    at(page, ("filters", 2, True))
    expect(page.get_by_role("dialog")).to_be_hidden()

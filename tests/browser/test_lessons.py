"""Presenting the lessons, in the app. test_site.py walks through all of them."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.driving import drawn, press
from tests.browser import slides
from tests.browser.slides import at

PHONE = 390, 844


def test_page_down_walks_a_lesson_in_the_app_at_both_sizes(visit):
    page = visit("/lessons?lesson=filters", *slides.PROJECTOR, charts=True)
    places = [place for place in slides.PLACES if place.lesson == "filters"]
    touched = slides.walk(page, places, [slides.PROJECTOR, slides.LARGE])
    assert {".gv-knobs [type=range]", ".gv-knobs [type=text]"} <= touched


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


@pytest.mark.parametrize("check", slides.IN_APP_AND_SITE)
def test_the_clicker_and_the_controls_work_as_in_a_site(visit, check):
    check(lambda query: visit(f"/lessons?{query}", *slides.PROJECTOR))

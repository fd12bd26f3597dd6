"""Walking through lessons as a lecturer does, in the app or in a published site."""

import re
from pathlib import Path

from playwright.sync_api import expect

from gcnviz.lessons import all_lessons
from gcnviz.lessons.slides import Place

PROJECTOR, LARGE = (1024, 768), (1920, 1080)
PLACES = [
    Place(name, number + 1, revealed)
    for name, lesson in all_lessons().items()
    for number in range(len(lesson.steps))
    for revealed in (False, True)
]

_MEASURES = Path(__file__).with_name("slides.js").read_text(encoding="utf-8")


def at(page, place):
    """The slide, once it is at this place and all its pictures are drawn."""
    lesson, step, revealed = Place(*place)
    facts = f'[data-lesson="{lesson}"][data-step="{step}"][data-revealed={str(revealed).lower()}]'
    (slide := page.locator(".gv-slide" + facts)).wait_for()
    page.wait_for_function(f"() => {{ {_MEASURES}; return isDrawn() }}")
    return slide


def faults(page):
    """What is off the screen, clipped, or too small for a back row."""
    return page.evaluate(f"() => {{ {_MEASURES}; return faults() }}")


def _change_menu(control):
    control.select_option(index=int(control.evaluate("menu => menu.selectedIndex === 0")))


def _nudge(control):
    control.press("ArrowLeft" if control.input_value() != "0" else "ArrowRight")


TOUCHES = {
    ".gv-knobs select": _change_menu,
    ".gv-knobs [type=range]": _nudge,
    ".gv-knobs [type=checkbox]": lambda control: control.click(),
    ".gv-knobs [type=number]": lambda control: control.press("ArrowUp"),
    ".gv-knobs [type=text]": lambda control: (control.fill("1, -2, 1"), control.press("Enter")),
    ".gv-clock:visible [type=range]": _nudge,
    ".gv-clock:visible select": _change_menu,
    ".gv-toolbar .gv-go:visible": lambda control: control.click(),
    ".gv-head summary:visible": lambda control: (control.click(), control.click()),
    ".gv-slide > header select": lambda control: control.click(),
}


def walk(page, places, sizes):
    """Page Down through these questions and answers, and check the layout of each.

    Each kind of control is touched once, and keeps the focus. Returns the kinds that were found.
    """
    found, touched = {}, set()
    steps = {name: lesson.steps for name, lesson in all_lessons().items()}
    for number, place in enumerate(places):
        slide, step = at(page, place), steps[place.lesson][place.step - 1]
        expect(slide.get_by_role("heading")).to_have_text(step.title)
        assert "my-" not in page.url  # The clicker has moved no control.
        assert not re.search(r"[$\\]|\*\*", slide.locator(".gv-words").inner_text())
        assert page.get_by_test_id("before").count() == bool(place.revealed and step.reveal)
        for width, height in sizes[:: -1 if number % 2 else 1]:
            if page.viewport_size["width"] != width:
                page.set_viewport_size({"width": width, "height": height})
                faults(page)  # This waits for the new size to be laid out.
                at(page, place)
            found |= {(place, width): wrong} if (wrong := faults(page)) else {}
        for kind in TOUCHES.keys() - touched:
            if page.locator(kind).count():
                TOUCHES[kind](page.locator(kind).first)
                touched.add(kind)
                if "knobs" in kind:
                    expect(page).to_have_url(re.compile("my-"))
                break
        page.keyboard.press("PageDown")
    assert found == {}
    return touched


def quick_presses_all_count_and_back_undoes_one(lessons):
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


def a_control_changes_the_after_alone(lessons):
    page = lessons("lesson=over-smoothing&step=2&revealed=true")
    at(page, ("over-smoothing", 2, True))
    page.get_by_role("slider", name="Depth").press("ArrowLeft")
    expect(page.get_by_test_id("player")).to_contain_text(re.compile(r"Now Depth: (15|8) "))
    expect(page.get_by_test_id("before")).to_have_attribute("data-depth", "2")


IN_APP_AND_SITE = quick_presses_all_count_and_back_undoes_one, a_control_changes_the_after_alone

"""Walking through lessons as a lecturer does, in the app or in a published site."""

import re

from playwright.sync_api import expect

from gcnviz.lessons import all_lessons
from gcnviz.lessons.slides import Place

SIZES = ((1024, 768), (1920, 1080))
PLACES = [
    Place(name, number + 1, revealed)
    for name, lesson in all_lessons().items()
    for number in range(len(lesson.steps))
    for revealed in (False, True)
]

_IS_DRAWN = """() => {
    const panes = [...document.querySelectorAll(".gv-panes > *")];
    const fits = (plot) => Math.abs(plot.querySelector(".main-svg")?.getAttribute("width") - plot.clientWidth) < 2
        && Math.abs(plot.querySelector(".main-svg").getAttribute("height") - plot.clientHeight) < 2;
    return panes.every((pane) => pane.matches("[data-at]:not(.gv-pending, [data-state=waiting])"))
        && [...document.querySelectorAll(".gv-plot")].every(fits);
}"""
_FAULTS = """async () => {
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
    const faults = [], slide = document.querySelector(".gv-slide");
    const name = (part) => `${part.className || part.localName} "${part.textContent.slice(0, 30)}"`;
    for (let outer = slide; outer; outer = outer.parentElement) {
        const scrolls = outer === document.documentElement || /auto|scroll/.test(getComputedStyle(outer).overflow);
        if (scrolls && (outer.scrollHeight > outer.clientHeight + 1 || outer.scrollWidth > outer.clientWidth + 1)) faults.push("the page scrolls");
    }
    for (const part of slide.querySelectorAll(":not(.gv-plot *, select *, math *)")) {
        if (!part.checkVisibility()) continue;
        const { left, top, right, bottom, width, height } = part.getBoundingClientRect(), style = getComputedStyle(part);
        if (left < 0 || top < 0 || right > innerWidth + 1 || bottom > innerHeight + 1) faults.push(`${name(part)} is off the screen`);
        const overflows = part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
        if (overflows && (/auto|scroll/.test(style.overflow) || part.matches(".gv-card"))) faults.push(`${name(part)} is clipped`);
        // A fiftieth of the height is 15 px on the smaller screen. Prose must be larger than labels.
        const hasWords = [...part.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
        const least = innerHeight / (part.matches(".gv-words :is(p, strong)") ? 46 : 60);
        if (hasWords && parseFloat(style.fontSize) < least) faults.push(`${name(part)} has type of ${style.fontSize}`);
        if (part.matches(".gv-fill > .gv-body") && Math.min(width, height) < innerHeight / 6) faults.push(`${name(part.parentElement)} is ${Math.round(width)} by ${Math.round(height)}`);
    }
    return faults;
}"""


def at(page, place):
    """The slide, once it is at this place and all its pictures are drawn."""
    lesson, step, revealed = Place(*place)
    facts = f'[data-lesson="{lesson}"][data-step="{step}"][data-revealed={str(revealed).lower()}]'
    (slide := page.locator(".gv-slide" + facts)).wait_for()
    page.wait_for_function(_IS_DRAWN)
    return slide


def faults(page):
    """What is off the screen, clipped, or too small for a back row."""
    return page.evaluate(_FAULTS)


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


def walk(page, look=lambda place, size: None):
    """Page Down through every question and answer, and check each at both sizes.

    Each kind of control is touched once, and keeps the focus. Returns the kinds that were found.
    """
    found, touched = {}, set()
    steps = {name: lesson.steps for name, lesson in all_lessons().items()}
    for number, place in enumerate(PLACES):
        slide, step = at(page, place), steps[place.lesson][place.step - 1]
        expect(slide.get_by_role("heading")).to_have_text(step.title)
        assert "my-" not in page.url  # The clicker has moved no control.
        assert not re.search(r"[$\\]|\*\*", slide.locator(".gv-words").inner_text())
        assert page.get_by_test_id("before").count() == bool(place.revealed and step.reveal)
        for width, height in SIZES[:: -1 if number % 2 else 1]:
            page.set_viewport_size({"width": width, "height": height})
            faults(page)  # This waits for the new size to be laid out.
            at(page, place)
            found |= {(place, width): wrong} if (wrong := faults(page)) else {}
            look(place, width)
        for kind in TOUCHES.keys() - touched:
            if page.locator(kind).count():
                TOUCHES[kind](page.locator(kind).first)
                touched.add(kind)
                if "knobs" in kind:
                    expect(page).to_have_url(re.compile("my-"))
                break
        page.keyboard.press("PageDown")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    assert found == {}
    return touched

"""What the tests of the playground share."""

import re

from playwright.sync_api import expect

KARATE = "/?graph=karate&epochs=10"


def ends_with(page, query):
    expect(page).to_have_url(re.compile(re.escape(query) + "$"))


def point_at_a_node(page):
    """The number of the first node that the pointer meets on its way down the picture."""
    box, tip = page.locator(".gv-graph canvas").bounding_box(), page.locator(".gv-graph .gv-tip")
    for y in range(60, int(box["height"]), 12):
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + y)
        if tip.is_visible():
            return tip.inner_text().split()[1]
    raise AssertionError("There is no node on the picture's middle line.")

"""`make pictures`: the README's screenshot and animation, taken from the real app."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import Page, expect

from benchmarks.driving import (
    PATIENCE_MS,
    ROOT,
    chromium,
    diagnosed,
    drag_depth,
    drawn,
    new_page,
    serve,
    slider,
)

ASSETS = ROOT / "assets"


def shot(page: Page) -> Image.Image:
    page.evaluate("document.activeElement.blur()")
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    page.wait_for_timeout(600)  # The nodes glide to their places.
    return Image.open(BytesIO(page.screenshot())).convert("RGB")


def at_rest(page: Page) -> None:
    """With its whole verdict, and at its best epoch."""
    diagnosed(page)
    page.locator(".gv-landmark").click()
    page.mouse.move(0, 0)


def training_frames(page: Page) -> list[tuple[Image.Image, int]]:
    """Pictures and their milliseconds: training at depth 2, ever deeper runs, and a remedy."""
    diagnosed(page)
    frames = []
    for stop in range(0, 27, 2):
        slider(page, "epoch").fill(str(stop))
        frames.append((shot(page), 170))
    drawn(page, depths_ready="true")
    for depth in (3, 4, 6, 8, 12, 16):
        drag_depth(page, depth)
        drawn(page, depth=depth)
        frames.append((shot(page), 700))
    at_rest(page)
    frames.append((shot(page), 4000))
    page.locator(".gv-notes summary").click()
    for button in ("Show over-smoothing alone", "→"):
        before = page.locator(".gv-landmark").inner_text()
        page.get_by_role("button", name=button).first.click()
        expect(page.locator(".gv-landmark")).not_to_have_text(before, timeout=PATIENCE_MS)
        at_rest(page)
        page.locator(".gv-notes details").evaluate("details => (details.open = false)")
        frames.append((shot(page), 4500))
    return frames


def main() -> None:
    with serve() as server, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{server.url}/?graph=cora")
        at_rest(page)
        drawn(page, depths_ready="true")
        shot(page).save(ASSETS / "playground.png", optimize=True)
        page = new_page(browser, 1280, 820)
        page.goto(server.url)
        pictures, durations = zip(*training_frames(page), strict=True)
    first, *rest = (picture.quantize(128, Image.Quantize.FASTOCTREE) for picture in pictures)
    first.save(ASSETS / "collapse.gif", append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()

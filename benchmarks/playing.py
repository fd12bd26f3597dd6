"""The browser's processor time while a run plays, with no graphics card and an idle server."""

import time

import psutil
from playwright.sync_api import Page

from benchmarks import driving
from benchmarks.peers import Row, show
from benchmarks.viewers import fresh_server

LINKS = ("/", "/?depth=16", "/?graph=cora", "/?graph=cora&depth=16")
# An animation frame counts only if the player has painted nodes in it.
_COUNTER = """{
    const frames = (window.painted = new Set());
    const paint = CanvasRenderingContext2D.prototype.putImageData;
    CanvasRenderingContext2D.prototype.putImageData = function (...given) {
        frames.add(document.timeline.currentTime);
        paint.apply(this, given);
    };
}"""


def browser_seconds() -> float:
    family = psutil.Process().children(recursive=True)
    return sum(sum(each.cpu_times()[:2]) for each in family if "chrom" in each.name())


def played(page: Page, seconds: float = 8) -> tuple[float, float]:
    """The cores that the browser uses, and the frames that it paints in a second."""
    driving.press(page, "Play")
    time.sleep(1)
    frames, used = page.evaluate("painted.size"), browser_seconds()
    time.sleep(seconds)
    cores = (browser_seconds() - used) / seconds
    return cores, (page.evaluate("painted.size") - frames) / seconds


def measure() -> list[Row]:
    rows = []
    with fresh_server() as server, driving.chromium() as browser:
        for link in LINKS:
            page = driving.new_page(browser, ahead=False)
            page.add_init_script(_COUNTER)
            page.goto(server.url + link)
            driving.diagnosed(page)
            cores, rate = played(page)
            rows.append(
                (f"Playing {link}", f"{cores:.2f} cores at {rate:.0f} frames a second", "", "")
            )
            page.context.close()
    return rows


if __name__ == "__main__":
    show(measure())

"""The playground's depth slider and its edits: the real server and Chromium, on the same cores."""

import os
import tempfile
import time
from statistics import median

from playwright.sync_api import Browser, Page
from sklearn.manifold import TSNE

import gcnviz
from benchmarks import driving
from benchmarks.driving import Server, diagnosed, drawn, find_node, slider
from benchmarks.latency import watched
from benchmarks.peers import Row, alone, duration, peer_epoch, row, show
from gcnviz.cache import cache_folder
from gcnviz.views.depth_stops import STOPS

GRAPHS = ("communities", "cora")
REPEATS = 5


def plain_script(graph: str, depths: tuple[int, ...]) -> float:
    """Train with PyG at its best, then call scikit-learn's t-SNE. Imports are not counted."""
    seconds = 0.0
    for depth in depths:
        run = gcnviz.train(gcnviz.Experiment(graph, depth=depth, device="cpu"))
        h = run.layers(run.reported, [run.last_hidden])[run.last_hidden]
        start = time.perf_counter()
        epoch = peer_epoch(run.graph, run.split, run.settings)
        for _ in range(run.settings.epochs):
            epoch()
        TSNE(random_state=0, n_jobs=-1, init="random").fit_transform(h)
        seconds += time.perf_counter() - start
    return seconds


def all_ready(browser: Browser, server: Server, graph: str) -> tuple[Page, float]:
    """From opening the link, while the page plays its first run."""
    page = watched(browser, f"{server.url}/?graph={graph}")
    drawn(page, depths_ready="true")
    ready = page.evaluate("recorder.states.find((state) => state.depthsReady === 'true').time")
    return page, ready / 1000


def step_row(page: Page, graph: str) -> Row:
    """Up the slider and down again by its arrow keys, each step of which the server also hears."""
    times = []
    page.locator(".gv-response svg").wait_for()
    for key in ["ArrowRight"] * (len(STOPS) - 2) + ["ArrowLeft"] * (len(STOPS) - 1):
        page.wait_for_timeout(600)
        page.evaluate("recorder.nextStep()")
        slider(page, "Depth").press(key)
        times.append(page.evaluate("recorder.step"))
    name = f"A step on {graph}, to its nodes and charts: the median and the worst of {len(times)}"
    return (name, f"{duration(median(times) / 1000)}, {duration(max(times) / 1000)}", "", "")


def edit_seconds(browser: Browser, server: Server, seed: int) -> float:
    """From choosing the far end of an edge to the trained picture. No edited run is cached."""
    page = watched(browser, f"{server.url}/?graph=karate&node=0&seed={seed}")
    diagnosed(page)
    page.locator(".gv-edits summary").click()
    page.get_by_role("button", name="Cut or add an edge").click()
    page.evaluate("recorder.nextEdit()")
    find_node(page, 31)
    seconds = page.evaluate("recorder.step") / 1000
    page.context.close()
    return seconds


def asked_seconds(browser: Browser, server: Server, seed: int, is_busy: bool) -> float:
    """From a link to its verdict, beside another page whose stops are being trained or not."""
    other = watched(browser, f"{server.url}/?graph=cora&seed={seed}&epoch=200&epochs=400", is_busy)
    diagnosed(other)
    time.sleep(4)
    page = watched(browser, f"{server.url}/?seed={seed}&epoch=200")
    page.locator(".gv-notes[aria-busy=false] b").first.wait_for()
    seconds = page.evaluate("performance.now()") / 1000
    assert drawn(other).get_attribute("data-depths-ready") == "false"
    for each in (page, other):
        each.context.close()
    return seconds


def warmed(browser: Browser, server: Server) -> None:
    """The server loads its libraries and kernels, on a run that no measurement uses."""
    page = watched(browser, f"{server.url}/?graph=karate&epochs=3")
    drawn(page, depths_ready="true")
    page.context.close()


def measure() -> list[Row]:
    rows, firsts = [], {}
    with driving.chromium() as browser, tempfile.TemporaryDirectory() as empty:
        gcnviz.Experiment("cora").load_graph()  # Any download comes before the clock.
        variables = {"GCNVIZ_DATA": str(cache_folder() / "graphs"), **os.environ}
        variables["GCNVIZ_CACHE"] = empty
        with driving.serve(environment=variables) as server:
            warmed(browser, server)
            for graph in GRAPHS:
                page, firsts[graph] = all_ready(browser, server, graph)
                rows.append(step_row(page, graph))
                page.context.close()
            edit = median(edit_seconds(browser, server, seed) for seed in range(REPEATS))
            busy, idle = (
                median(
                    asked_seconds(browser, server, 10 + 2 * n + is_busy, is_busy) for n in range(3)
                )
                for is_busy in (True, False)
            )
        with driving.serve(environment=variables) as server:
            warmed(browser, server)
            for graph in GRAPHS:
                page, seconds = all_ready(browser, server, graph)
                rows.append(alone(f"All stops on {graph}, after a restart", seconds))
                page.context.close()
    return [
        *(
            row(f"All stops on {graph}, beside a plain script", seconds, plain_script(graph, STOPS))
            for graph, seconds in firsts.items()
        ),
        *rows,
        row("An edit on karate, beside a plain script", edit, plain_script("karate", (2,))),
        row("A link to its verdict during training ahead, beside an idle server", busy, idle),
    ]


if __name__ == "__main__":
    show(measure())

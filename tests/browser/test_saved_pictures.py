"""Saved pictures hold all of their words, whatever the names are."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gcnviz
from benchmarks.driving import drawn
from gcnviz.drawing import charts
from gcnviz.drawing.reel import Frame, Header
from gcnviz.exports import html
from gcnviz.views.playground import training_frames

ODD = "\x01\x0b\ufffe\ud800<&"
SHOWN = "\ufffd" * 4 + "<&"
_OUTSIDE = """svg => {
    const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    const page = document.body.appendChild(root).getBoundingClientRect();
    const outside = [...root.querySelectorAll("text")].filter((text) => {
        const box = text.getBoundingClientRect();
        const fits = box.left >= page.left && box.right <= page.right && box.bottom <= page.bottom;
        return text.textContent && (!fits || text.closest(".legend [clip-path]"));
    });
    root.remove();
    return outside.map((text) => text.textContent);
}"""
NAMES = [f"W{n}{ODD}" + "WM 漢字 " * (n % 4) * 8 + "W" * 50 * (n == 5) for n in range(40)]


def nodes_page():
    ends = np.arange(60), (np.arange(60) + 1) % 60
    names = {"class_names": NAMES, "node_names": [f"{n:02}{ODD}{'😀' * 9}" for n in range(60)]}
    graph = gcnviz.Graph.from_edges(f"g{ODD}" * 30, 60, *ends, labels=ends[0] % 40, **names)
    run = gcnviz.train(gcnviz.Experiment(graph, epochs=1))
    return html.page(graph.name, 2, training_frames(run, None))


def chart_page():
    lines = [charts.line([0, 1], [0, n], name, "teal") for n, name in enumerate(NAMES)]
    axes = charts.axis(f"x{ODD}"), charts.axis("y")
    chart = charts.chart(f"Lines{ODD}", lines, *axes, help="Many.", caption="A caption. " * 40)
    return html.page(f"g{ODD}", 2, [Header(), Frame([chart])])


@pytest.mark.firefox
@pytest.mark.parametrize("make", [nodes_page, chart_page])
def test_a_saved_picture_is_xml_and_holds_its_whole_legend(open_page, tmp_path, make):
    (path := tmp_path / "page.html").write_text(make(), encoding="utf-8")
    page = open_page(path.as_uri())
    card = drawn(page).locator(".gv-card").first
    card.locator("summary").click()
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            card.get_by_role("button", name=f"Save {kind.upper()}").click()
        (tmp_path / f"saved.{kind}").write_bytes(Path(download.value.path()).read_bytes())
    assert (tmp_path / "saved.png").read_bytes().startswith(b"\x89PNG")
    svg = (tmp_path / "saved.svg").read_text(encoding="utf-8")
    words = "".join(ElementTree.fromstring(svg).itertext()).replace(" ", "")
    for name in NAMES:
        assert name.replace(ODD, SHOWN).replace(" ", "") in words
    assert page.evaluate(_OUTSIDE, svg) == []

"""Saved pictures hold all of their words, whatever the names are."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gcnviz
from benchmarks.driving import drawn
from gcnviz.drawing import charts, palette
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
_PIXELS = """(canvas, rgb) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((_, i) => i % 4 === 0 && rgb.every((c, k) => data[i + k] === c)).length;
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


def test_short_cuts_are_dashed_and_named_on_the_canvas_and_in_a_saved_picture(open_page, tmp_path):
    run = gcnviz.train(gcnviz.Experiment("karate", shortcuts=0.1, epochs=1))
    path = tmp_path / "page.html"
    path.write_text(html.page("karate", 2, training_frames(run, None)), encoding="utf-8")
    page = open_page(path.as_uri())
    card = drawn(page).locator(".gv-card").first
    page.locator(".gv-legend").get_by_text("short cut").wait_for()
    assert card.locator("canvas").evaluate(_PIXELS, [*bytes.fromhex(palette.SHORTCUT[1:])]) > 100
    card.locator("summary").click()
    with page.expect_download() as download:
        card.get_by_role("button", name="Save SVG").click()
    svg = ElementTree.parse(download.value.path()).getroot()
    lines, _in_the_legend = svg.iterfind(f".//*[@stroke='{palette.SHORTCUT}']")
    assert lines.get("d").count("M") == 8 and lines.get("stroke-dasharray") != "none"
    assert "short cut" in svg.itertext()

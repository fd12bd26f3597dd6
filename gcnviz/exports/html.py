"""One HTML file that holds the player and a reel, and so works offline."""

import json
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from itertools import chain
from string import Template

from gcnviz.drawing import Frame, Reel
from gcnviz.player import PLAYER, PLOTLY, STYLE
from gcnviz.runs.run import LiveRun
from gcnviz.serving.steps import Steps, finish
from gcnviz.views.playground import PLAYGROUND, training_frames
from gcnviz.views.verdict import diagnosis


def to_html(run: LiveRun) -> str:
    """One file that replays the playground offline, with the app's own player."""
    return finish(writing_html(run, None))


def writing_html(run: LiveRun, layer: int | None) -> Steps[str]:
    items = []
    for item in chain(training_frames(run, layer), diagnosis(run)):
        items.append(item)
        yield None
    return page(PLAYGROUND.source(run.experiment, {}), run.settings.depth, items)


def page(source: str, depth: int, items: Iterable[object]) -> str:
    """The player with a view's items, as one file. `source` is its heading."""
    reel, needs_plotly = Reel(depth, source), False
    for item in items:
        reel.add(item)
        for panel in item.panels if isinstance(item, Frame) else ():
            needs_plotly |= panel["kind"] == "chart" and not panel.get("plain")
    # A module in a data URL has no folder, so its imports go by name, through an import map.
    modules = {
        f"gcnviz/{path.name}": "data:text/javascript;base64,"
        + b64encode(path.read_bytes().replace(b'from "./', b'from "gcnviz/')).decode()
        for path in PLAYER.glob("*.js")
    }
    return Template((PLAYER / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(source.encode(errors="replace").decode()),  # UTF-8 has no lone surrogates.
        style=STYLE,
        plotly=PLOTLY.read_text(encoding="utf-8") if needs_plotly else "",
        imports=json.dumps({"imports": modules}),
        reel=reel.since(0)[0].replace("<", "\\u003c"),
    )


def in_iframe(html: str, height: int = 800) -> str:
    """A page, for a notebook."""
    style = f"width: 100%; height: {height}px; border: 0"
    return f'<iframe title="gcnviz" style="{style}" srcdoc="{escape(html)}"></iframe>'

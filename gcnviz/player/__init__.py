"""The JavaScript and CSS that draw a reel in the browser. Start at player.js."""

from importlib.resources import files
from pathlib import Path

PLAYER = Path(__file__).parent
STYLE = "".join(
    (PLAYER / f"{name}.css").read_text(encoding="utf-8")
    for name in ("player", "chart", "playground", "inspector", "slide")
)
PLOTLY = files("plotly") / "package_data" / "plotly.min.js"

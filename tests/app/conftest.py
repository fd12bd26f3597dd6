"""The real app's script under Streamlit's AppTest, for all that needs no browser."""

import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

APP = Path(__file__).parents[2] / "app"


class Tab:
    def __init__(self, link):
        self.app = AppTest.from_file(str(APP / "shell.py"), default_timeout=120)
        self.go(link)

    def go(self, link):
        """As a link or the Back button does."""
        page, _, query = link.lstrip("/").partition("?")
        self.app._page_hash = calc_hash(page or "playground")
        self.app.query_params = dict(parse_qsl(query))
        self.run(self.app)

    def run(self, changed):
        changed.run()
        assert not self.app.exception

    def widget(self, label):
        kinds = (self.app.selectbox, self.app.slider, self.app.button, self.app.toggle)
        return next((each for kind in kinds for each in kind if each.label == label), None)

    def set(self, label, value):
        self.run(self.widget(label).set_value(value))

    def press(self, label):
        self.run(self.widget(label).click())

    def says(self, kind):
        """The text of its errors, captions or the like, without Markdown's escapes."""
        return [each.value.replace("\\", "") for each in getattr(self.app, kind)]

    @property
    def query(self):
        return urlencode(self.app.query_params, doseq=True)

    @property
    def is_playing(self):
        return bool(self.app.get("bidi_component"))


@pytest.fixture
def visit(monkeypatch):
    """Opens one of the app's links. Its jobs are listed, and never take a step."""
    monkeypatch.syspath_prepend(APP)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit replaces it.
    import scheduling
    import startup

    startup.IMPORTED.set()
    monkeypatch.setattr(scheduling.SCHEDULER, "_next", lambda: None)
    monkeypatch.setattr(scheduling.SCHEDULER, "_jobs", {})
    monkeypatch.setattr(startup.POOL, "warm", lambda: None)
    return Tab

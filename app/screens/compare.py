"""Runs side by side, sweeps, and the paper's tables."""

import page
import started_sweeps

from gcnviz.runs.workers import POOL
from gcnviz.views.compare import VIEWS

_DOWNLOADS = {"sweep": "Finished runs (CSV)", "paper": "The tables (CSV)"}


def show() -> None:
    view = page.choose(VIEWS)
    if not view.plan:
        page.show(view)
        return
    name = next(name for name in VIEWS if VIEWS[name] is view)
    started_sweeps.show(name, view, _DOWNLOADS[name])
    POOL.warm()  # So that the first runs do not wait for it.

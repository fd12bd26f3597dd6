"""Over-smoothing, its look-alikes and its cures."""

import page

from gcnviz.runs.workers import POOL
from gcnviz.views.depth import VIEWS


def show() -> None:
    page.show(page.choose(VIEWS))
    POOL.warm()  # So that the first runs do not wait for it.

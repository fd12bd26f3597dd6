"""Over-smoothing, its look-alikes and its cures."""

import page

from gcnviz.runs.batch import warm_pool
from gcnviz.views.depth import VIEWS


def show() -> None:
    page.show(page.choose(VIEWS))
    warm_pool()

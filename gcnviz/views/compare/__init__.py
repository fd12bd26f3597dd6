"""The Compare page's views: from a few runs side by side to the paper's tables."""

from gcnviz.views.compare.paper import PAPER
from gcnviz.views.compare.side_by_side import SIDE_BY_SIDE
from gcnviz.views.compare.sweep import SWEEP

VIEWS = {"side-by-side": SIDE_BY_SIDE, "sweep": SWEEP, "paper": PAPER}

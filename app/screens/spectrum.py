"""Graph signal processing by hand."""

import page

from gcnviz.views.spectrum import VIEWS


def show() -> None:
    page.show(page.choose(VIEWS))

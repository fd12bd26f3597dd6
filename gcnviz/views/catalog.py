"""Every view by name, and the page that it lives on."""

from gcnviz.views import compare, depth, spectrum
from gcnviz.views.inspector import INSPECTOR
from gcnviz.views.playground import PLAYGROUND

_PAGES = {
    "playground": {"playground": PLAYGROUND, "inspector": INSPECTOR},
    "depth": depth.VIEWS,
    "spectrum": spectrum.VIEWS,
    "compare": compare.VIEWS,
}
VIEWS = {name: view for views in _PAGES.values() for name, view in views.items()}
PAGE_OF = {name: page for page, views in _PAGES.items() for name in views}

"""The Spectrum page's views, from the Laplacian to the GCN layer."""

from gcnviz.views.spectrum.derivation import DERIVATION, STAGES
from gcnviz.views.spectrum.eigenvectors import EIGENVECTORS
from gcnviz.views.spectrum.filter_bench import CHEBYSHEV, FILTER_BENCH
from gcnviz.views.spectrum.labels import LABELS
from gcnviz.views.spectrum.matrices import MATRICES
from gcnviz.views.spectrum.renormalization import RENORMALIZATION
from gcnviz.views.spectrum.signals import with_own_laplacian
from gcnviz.views.spectrum.transform import FOURIER

VIEWS = {
    "laplacian": MATRICES,
    "eigenvectors": EIGENVECTORS,
    "fourier": FOURIER,
    "filters": FILTER_BENCH,
    "chebyshev": CHEBYSHEV,
    "derivation": with_own_laplacian(DERIVATION, lambda knobs: [STAGES[knobs["stage"]].laplacian]),
    "renormalization": with_own_laplacian(
        RENORMALIZATION, lambda _: ["normalized", "renormalized"]
    ),
    "labels": with_own_laplacian(LABELS, lambda _: ["normalized"]),
}

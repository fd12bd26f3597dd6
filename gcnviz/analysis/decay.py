"""How a signal's roughness decays under repeated smoothing: measured, exact, and bounded."""

from functools import cached_property

import numpy as np

from gcnviz.analysis.smoothness import contraction, norm
from gcnviz.spectral import eigen
from gcnviz.spectral.filters import Response
from gcnviz.spectral.laplacians import Laplacian


class Decay:
    """For an operator with the response g(λ), and a signal x.

    Roughness is the Dirichlet energy, or on an adjacency's axis the squared distance from the
    limit. Every value is relative to hop 0, with the growth of the smoothest signal divided out.
    """

    def __init__(self, laplacian: Laplacian, response: Response, x: np.ndarray) -> None:
        self.laplacian, self.response = laplacian, response
        smoothest = 0.0 if laplacian.is_normalized else eigen.extremes(laplacian)[1]
        self.growth = abs(float(response(np.array([smoothest]))[0])) or 1.0
        self._rough = eigen.off_limit(laplacian, laplacian.forward(x))
        self._start: float | None = None
        # Rounding error, relative to itself, would look like a signal that never decays.
        self._is_smooth = norm(self._rough) <= 1e-12 * norm(laplacian.forward(x))

    def measured(self, x: np.ndarray, log_size: float, hop: int) -> float:
        """Of P^hop x, given as `smoothed` yields it. Hop 0 must come first."""
        if self._is_smooth:
            return 0.0
        rough = eigen.off_limit(self.laplacian, self.laplacian.forward(x))
        other = self.laplacian.matrix @ rough if self.laplacian.is_normalized else rough
        value = max(np.vdot(rough, other), 0) * np.exp(2 * (log_size - hop * np.log(self.growth)))
        self._start = self._start or value or 1.0
        return float(value / self._start)

    def spectral_sum(self, hops: np.ndarray) -> np.ndarray:
        """Σ λ g(λ)^2k x̂²"""
        gains = self.response(eigen.basis(self.laplacian).values) / self.growth
        return gains ** (2 * hops[:, None]) @ self._shares

    def bound(self, hops: np.ndarray) -> np.ndarray:
        """μ^2k"""
        return (contraction(self.laplacian, self.response) / self.growth) ** (2 * hops)

    @cached_property
    def _shares(self) -> np.ndarray:
        values, vectors = eigen.basis(self.laplacian)
        energy = ((vectors.T @ self._rough) ** 2).sum(axis=1)
        energy *= values if self.laplacian.is_normalized else 1
        # Beside the self-loops, edges can be so light that every eigenvalue rounds to zero.
        return np.zeros_like(energy) if self._is_smooth else energy / (energy.sum() or 1)

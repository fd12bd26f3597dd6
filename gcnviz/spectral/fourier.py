"""The graph Fourier transform: a signal on the nodes, written in the Laplacian's eigenvectors."""

import numpy as np
import scipy.sparse as sp

from gcnviz.spectral import eigen
from gcnviz.spectral.laplacians import Laplacian, reciprocal

SAME_EIGENVALUE = 1e-8


def transform(laplacian: Laplacian, signal: np.ndarray) -> np.ndarray:
    """x̂ = Uᵀx"""
    return eigen.basis(laplacian).vectors.T @ laplacian.forward(signal)


def inverse(laplacian: Laplacian, coefficients: np.ndarray) -> np.ndarray:
    """x = U x̂"""
    return laplacian.backward(eigen.basis(laplacian).vectors @ coefficients)


def variation_over_edges(laplacian: Laplacian, signal: np.ndarray) -> float:
    """Σ a_ij (y_i − y_j)² over the edges. y is the signal, over √degree if L is normalised.

    Without self-loops an isolated node has the eigenvalue 1, so its own square counts too.
    """
    y, isolated = laplacian.forward(signal), 0.0
    if laplacian.is_normalized:
        isolated = float((y[laplacian.degrees == 0] ** 2).sum())
        y = (y.T * reciprocal(np.sqrt(laplacian.degrees))).T
    edges = sp.triu(laplacian.graph.adjacency, format="coo")
    steps = (y[edges.row] - y[edges.col]).T * np.sqrt(edges.data)
    return float((steps**2).sum()) + isolated


def variation_over_frequencies(laplacian: Laplacian, signal: np.ndarray) -> float:
    """Σ λ_k x̂_k². It equals the sum over the edges, which is why an eigenvalue is a frequency."""
    return float(eigen.basis(laplacian).values @ _squares(transform(laplacian, signal)))


def eigenspace_ends(eigenvalues: np.ndarray) -> np.ndarray:
    """For each distinct eigenvalue, how many of the ascending eigenvalues are at most it."""
    return np.append(np.flatnonzero(np.diff(eigenvalues) > SAME_EIGENVALUE) + 1, len(eigenvalues))


def amplitudes(laplacian: Laplacian, signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct eigenvalues, and the signal's length in each one's eigenspace.

    Single coefficients would depend on the basis, which is arbitrary within an eigenspace.
    """
    values = eigen.basis(laplacian).values
    starts = np.append(0, eigenspace_ends(values)[:-1])
    coefficients = transform(laplacian, signal)
    unit = np.abs(coefficients).max() or 1  # After a sum over heavy edges, squares would overflow.
    return values[starts], unit * np.sqrt(np.add.reduceat(_squares(coefficients / unit), starts))


def _squares(rows: np.ndarray) -> np.ndarray:
    """Each row's squared length, for one channel (n,) or several (n, f)."""
    return rows**2 if rows.ndim == 1 else (rows**2).sum(axis=1)

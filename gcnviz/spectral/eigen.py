"""Eigenvalues and eigenvectors: all of them for a small graph, a few for a large one.

Components are solved one at a time. That is faster, and it finds every zero eigenvalue, which
an iterative solver on the whole matrix does not.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, eigsh

from gcnviz.cache import memoize
from gcnviz.errors import UserError
from gcnviz.spectral.laplacians import Laplacian, reciprocal

MAX_EXACT_NODES = 5000
_DENSE_BLOCK = 200

# A large dense solve holds several N × N arrays, so a process makes one at a time.
_LARGE_SOLVE = threading.Lock()


class Basis(NamedTuple):
    """Ascending eigenvalues (k,), and orthonormal eigenvectors (n, k) of `Laplacian.matrix`."""

    values: np.ndarray
    vectors: np.ndarray


def is_exact(laplacian: Laplacian) -> bool:
    return laplacian.graph.nodes <= MAX_EXACT_NODES


@memoize
def eigenvalues(laplacian: Laplacian) -> np.ndarray:
    """All of them, ascending."""
    _check_exact(laplacian)
    values = [_solve(np.linalg.eigvalsh, block) for _, block in _blocks(laplacian)]
    return _tidy(laplacian, np.sort(np.concatenate(values)))


@memoize
def basis(laplacian: Laplacian) -> Basis:
    """The full Fourier basis."""
    _check_exact(laplacian)
    parts = [(nodes, *_solve(np.linalg.eigh, block)) for nodes, block in _blocks(laplacian)]
    return _assemble(laplacian, parts, laplacian.graph.nodes)


@memoize
def lowest(laplacian: Laplacian, count: int, components: int = 4) -> Basis:
    """The `count` lowest eigenpairs within the largest `components` components."""
    parts = []
    for nodes, block in islice(_blocks(laplacian), components):
        zero = None if laplacian.kind == "adjacency" else limit_vector(laplacian)[nodes]
        parts.append((nodes, *_lowest_with_repeats(block, count, zero)))
    return _assemble(laplacian, parts, count)


@memoize
def lowest_above_zero(laplacian: Laplacian, count: int) -> Basis:
    """Those of `lowest` that are not 0, as far as the whole graph has no other at or below them.

    One that was not found may lie in a smaller component, or repeat the last eigenvalue.
    """
    values, vectors = lowest(laplacian, count)
    matrix, nodes = laplacian.matrix, laplacian.graph.nodes
    top = abs(matrix).sum(axis=1).max()

    def others(signal: np.ndarray) -> np.ndarray:
        rest = off_limit(laplacian, signal - vectors @ (vectors.T @ signal))
        return matrix @ rest + top * (signal - rest)

    operator = LinearOperator(matrix.shape, others, matmat=others, dtype=np.float64)
    missed = _few(operator, 1, "SA").values[0]
    kept = (values > 0) & (values < missed - _tolerance(nodes))
    return Basis(values[kept], vectors[:, kept])


def zero_count(laplacian: Laplacian) -> int:
    """How often the eigenvalue 0 occurs: once for each component that has a limit."""
    return len(np.unique(laplacian.graph.component_of[limit_vector(laplacian) != 0]))


@memoize
def extremes(laplacian: Laplacian) -> tuple[float, float]:
    """The smallest and the largest eigenvalue."""
    matrix = laplacian.matrix
    has_zero = laplacian.kind != "adjacency" and limit_vector(laplacian).any()
    smallest = 0.0 if has_zero else _few(matrix, 1, "SA")[0][0]
    low, high = _tidy(laplacian, np.array([smallest, _few(matrix, 1, "LA")[0][0]]))
    return float(low), float(high)


@memoize
def limit_vector(laplacian: Laplacian) -> np.ndarray:
    """What endless smoothing leaves: the smoothest eigenvector, of unit norm in each component."""
    averages = sum(laplacian.powers) == 1
    vector = np.sqrt(laplacian.degrees) if averages else np.ones(laplacian.graph.nodes)
    if laplacian.kind == "adjacency" and not averages:
        for nodes, block in _blocks(laplacian):
            if len(nodes) <= 2:
                break  # One or two nodes: the constant is right, and so for all that follow.
            vector[nodes] = np.abs(_few(block, 1, "LA")[1][:, 0])
    component = laplacian.graph.component_of
    return vector * reciprocal(np.sqrt(np.bincount(component, vector**2)))[component]


def off_limit(laplacian: Laplacian, signal: np.ndarray) -> np.ndarray:
    """What is left of a signal, in `matrix`'s coordinates, once its limit is projected out."""
    component, nodes = laplacian.graph.component_of, laplacian.graph.nodes
    limits = sp.csr_array((limit_vector(laplacian), component, np.arange(nodes + 1)))
    return signal - limits @ (limits.T @ signal)


@memoize
def extremes_off_limit(laplacian: Laplacian) -> tuple[float, float]:
    """The range of the eigenvalues apart from the limit's. Its lower end is the spectral gap."""
    matrix, nodes = laplacian.matrix, laplacian.graph.nodes
    # The Rayleigh quotient of any signal off the limit lies within the range that is sought.
    probe = off_limit(laplacian, np.random.default_rng(0).standard_normal(nodes))
    middle = probe @ (matrix @ probe) / (probe @ probe) if probe.any() else matrix[0, 0]

    def deflated(signal: np.ndarray) -> np.ndarray:
        # The limit's eigenvalues move to the middle of the spectrum, where they are no extreme.
        rest = off_limit(laplacian, signal)
        return matrix @ rest + middle * (signal - rest)

    operator = LinearOperator((nodes, nodes), deflated, matmat=deflated, dtype=np.float64)
    ends = np.array([_few(operator, 1, which)[0][0] for which in ("SA", "LA")])
    low, high = _tidy(laplacian, ends)
    return float(low), float(high)


def _check_exact(laplacian: Laplacian) -> None:
    if not is_exact(laplacian):
        raise UserError(
            f"The full spectrum is computed for up to {MAX_EXACT_NODES:,} nodes, "
            f"and {laplacian.graph.name} has {laplacian.graph.nodes:,}."
        )


def _blocks(laplacian: Laplacian) -> Iterator[tuple[np.ndarray, sp.csr_array]]:
    """Each component's nodes and its block of the matrix, the largest first."""
    component = laplacian.graph.component_of
    order = np.argsort(component, kind="stable")
    sizes = np.bincount(component)
    ends = np.cumsum(sizes)
    matrix = laplacian.matrix[order][:, order]
    for number in np.argsort(-sizes, kind="stable"):
        span = slice(ends[number] - sizes[number], ends[number])
        yield order[span], matrix[span, span]


def _solve(solver: Callable[[np.ndarray], Any], block: sp.csr_array) -> Any:
    with _LARGE_SOLVE if block.shape[0] > 1500 else nullcontext():
        return solver(block.toarray())


def _lowest_with_repeats(block: sp.csr_array, count: int, zero: np.ndarray | None) -> Basis:
    """The lowest eigenpairs of one component. `zero` is its eigenvector of 0, if that is known.

    From one start, Lanczos finds one vector of a repeated eigenvalue. So it starts again, away
    from all that it has found, until nothing lower turns up.
    """
    nodes = block.shape[0]
    if nodes <= max(_DENSE_BLOCK, 3 * count):
        return _few(block, count, "SA")
    values, vectors = np.zeros(0), np.zeros((nodes, 0))
    if zero is not None:
        values, vectors = np.zeros(1), zero[:, None]
    for seed in range(count):
        wanted = max(count - len(values), 1)
        more = _few(_lifted(block, vectors), wanted, "SA", seed)
        if len(values) == count and more.values[0] >= values[-1] - _tolerance(nodes):
            break
        values, vectors = np.r_[values, more.values], np.c_[vectors, more.vectors]
        kept = np.argsort(values, kind="stable")[:count]
        values, vectors = values[kept], vectors[:, kept]
    return Basis(values, vectors)


def _lifted(block: sp.csr_array, vectors: np.ndarray) -> LinearOperator:
    """The block with these orthonormal vectors moved to the top of its spectrum."""
    top = abs(block).sum(axis=1).max()

    def times(signal: np.ndarray) -> np.ndarray:
        along = vectors @ (vectors.T @ signal)
        rest = block @ (signal - along)
        return rest - vectors @ (vectors.T @ rest) + top * along

    return LinearOperator(block.shape, times, matmat=times, dtype=np.float64)


def _tolerance(nodes: int) -> float:
    return 1e-9 if nodes <= MAX_EXACT_NODES else 1e-5 if nodes <= 50_000 else 1e-3


def _few(matrix: sp.csr_array | LinearOperator, count: int, which: str, seed: int = 0) -> Basis:
    """The `count` smallest ("SA") or largest ("LA") eigenpairs."""
    nodes = matrix.shape[0]
    if nodes <= max(_DENSE_BLOCK, 3 * count):
        values, vectors = np.linalg.eigh(matrix @ np.eye(nodes))
        end = slice(count) if which == "SA" else slice(-count, None)
        return Basis(values[end], vectors[:, end])
    start = np.random.default_rng(seed).standard_normal(nodes)
    # ARPACK's tolerance is relative, so the spectrum is shifted away from zero.
    shift = 1 + 4 * np.linalg.norm(matrix @ start) / np.linalg.norm(start)
    shifted = LinearOperator(matrix.shape, lambda x: matrix @ x + shift * x, dtype=np.float64)
    tolerance, width = _tolerance(nodes), max(3 * count, 40)
    values, vectors = eigsh(shifted, count, which=which, v0=start, tol=tolerance, ncv=width)
    return Basis(values - shift, vectors)


def _assemble(laplacian: Laplacian, parts: list[tuple], count: int) -> Basis:
    values = _tidy(laplacian, np.concatenate([part_values for _, part_values, _ in parts]))
    order = np.argsort(values, kind="stable")
    columns = np.argsort(order)
    vectors = np.zeros((laplacian.graph.nodes, len(values)))
    for nodes, _, part in parts:
        own, columns = np.split(columns, [part.shape[1]])
        # An eigenvector's sign is arbitrary. Its largest entry is made positive.
        peaks = np.abs(part).round(9).argmax(axis=0)
        vectors[np.ix_(nodes, own)] = part * np.sign(part[peaks, np.arange(len(own))])
    return Basis(values[order][:count], vectors[:, :count])


def _tidy(laplacian: Laplacian, values: np.ndarray) -> np.ndarray:
    """Remove the rounding error that would put an eigenvalue outside its range."""
    if laplacian.kind == "adjacency":
        return values
    values = np.clip(values, 0, 2 if laplacian.is_normalized else None)
    return np.where(values < 1e-12, 0.0, values)

"""The immutable Graph: what every source of data becomes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import breadth_first_order, connected_components

from gcnviz.errors import UserError
from gcnviz.scaling import faint_columns, scaling_for

Matrix: TypeAlias = np.ndarray | sp.csr_array

MAX_NODES = 1_000_000
MAX_EDGES = 20_000_000
MAX_FEATURES = MAX_NODES  # identity features have a column for each node
MAX_WEIGHT = 1e100  # so that degrees and their products stay finite
UNLABELLED = -1
OWN_GRAPH = "file-"


class Split(NamedTuple):
    """Node numbers for training, for choosing the epoch, and for the final score."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected graph whose nodes have features and, perhaps, classes.

    adjacency   (n, n) float64, symmetric, with positive weights and no loops
    features    (n, f) float32, sparse when most entries are zero
    labels      (n,) positions in `class_names`, or UNLABELLED
    splits      the public splits, if the source has any
    edited_from the graph before its edits and short cuts, whose drawing this one keeps
    shortcuts   (k, 2) the edges that the setting `shortcuts` added, if it is in force
    positions   (n, 2) for a graph with a natural drawing
    warnings    the guesses and losses on the way in that could change a result
    notes       all else that was merged, dropped or changed
    node_ids    the source's ids, where `node_names` are names that stand in for them

    `feature_names` has a name for each column of `features`, if the source names them.
    """

    name: str
    adjacency: sp.csr_array
    features: Matrix
    labels: np.ndarray
    class_names: tuple[str, ...] = ()
    node_names: tuple[str, ...] = ()
    splits: tuple[Split, ...] = ()
    positions: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    feature_names: tuple[str, ...] = ()
    edited_from: "Graph | None" = None
    warnings: tuple[str, ...] = ()
    node_ids: tuple[str, ...] = ()
    shortcuts: np.ndarray | None = None

    def __post_init__(self) -> None:
        A = self.adjacency
        if not (isinstance(A, sp.csr_array) and A.dtype == np.float64 and A.has_canonical_format):
            object.__setattr__(self, "adjacency", A := compact(A))
        if fault := _fault_of(A):
            raise UserError(
                f"The adjacency matrix of {self.name} {fault}. Use Graph.from_edges(name, nodes, "
                "*matrix.nonzero(), features=..., labels=...), which makes the edges undirected, "
                "drops loops and notes each change."
            )
        numbers = range(np.max(self.labels, initial=UNLABELLED) + 1)
        object.__setattr__(self, "class_names", self.class_names or tuple(map(str, numbers)))

    @classmethod
    def from_edges(
        cls,
        name: str,
        nodes: int,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        features: Any = None,
        labels: ArrayLike | None = None,
        class_names: Sequence[str] = (),
        node_names: Sequence[str] = (),
        splits: Sequence[Split] = (),
        positions: np.ndarray | None = None,
        notes: Sequence[str] = (),
        feature_names: Sequence[str] = (),
        warnings: Sequence[str] = (),
        node_ids: Sequence[str] = (),
    ) -> "Graph":
        """Check and clean raw edges between nodes 0 to `nodes` - 1, noting each change."""
        sources, targets = np.asarray(sources, np.int64), np.asarray(targets, np.int64)
        check_size(name, nodes, len(sources))
        adjacency, changes, losses = _undirected(name, nodes, sources, targets, weights)
        if features is None:
            features = sp.eye_array(nodes)
            changes.append("There are no features, so each node gets a one-hot feature of its own.")
        classes = np.full(nodes, UNLABELLED) if labels is None else np.array(labels, np.int64)
        if classes.shape != (nodes,):
            raise UserError(f"{name} has {nodes:,} nodes, but labels of shape {classes.shape}.")
        classes.flags.writeable = False
        features = _features(name, nodes, features, changes)
        if len(feature_names) not in (0, features.shape[1]):
            have = counted(features.shape[1], "feature")
            raise UserError(f"{name} has {have}, but {counted(len(feature_names), 'name')}.")
        return cls(
            name,
            adjacency,
            features,
            classes,
            tuple(class_names),
            tuple(node_names),
            tuple(splits),
            positions,
            (*notes, *changes),
            tuple(feature_names),
            warnings=(*warnings, *losses),
            node_ids=tuple(node_ids),
        )

    @property
    def original(self) -> "Graph":
        return self.edited_from or self

    @property
    def nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def edges(self) -> int:
        """Undirected pairs."""
        return int(self.adjacency.nnz // 2)

    @property
    def classes(self) -> int:
        return len(self.class_names)

    @property
    def labelled(self) -> int:
        return int((self.labels != UNLABELLED).sum())

    @cached_property
    def component_of(self) -> np.ndarray:
        """The number of each node's connected component."""
        return connected_components(self.adjacency, directed=False)[1]

    @property
    def components(self) -> int:
        return int(self.component_of.max()) + 1

    @cached_property
    def homophily(self) -> float | None:
        """The share of edges between labelled nodes that stay inside a class."""
        one, other = (self.labels[end] for end in self.adjacency.nonzero())
        known = (one != UNLABELLED) & (other != UNLABELLED)
        return float((one == other)[known].mean()) if known.any() else None

    @cached_property
    def scaling(self) -> str:
        """What to scale: the "rows" of counts, the "columns" of raw measurements, or ""."""
        return scaling_for(self.features)

    def shortcuts_among(self, nodes: np.ndarray) -> np.ndarray:
        """(k, 2) the short cuts between these nodes, by their places in `nodes`, lower first."""
        place = np.full(self.nodes, -1)
        place[nodes] = np.arange(len(nodes))
        pairs = np.empty((0, 2), int) if self.shortcuts is None else place[self.shortcuts]
        return np.sort(pairs[(pairs >= 0).all(axis=1)], axis=1)

    @cached_property
    def has_identity_features(self) -> bool:
        """Whether each node's only feature is a 1 in a column of its own."""
        values = _stored(self.features)
        if self.features.shape[1] != self.nodes or np.count_nonzero(values) != self.nodes:
            return False
        return bool((self.features.diagonal() == 1).all())

    @cached_property
    def digest(self) -> str:
        """A hash of all that a run's numbers depend on, equal in every process."""
        sizes = [(array.dtype.str, array.shape) for array in self._arrays()]
        return _hashed(self.bytes_hash, sizes)

    @cached_property
    def bytes_hash(self) -> str:
        """No key for a cache: it runs the arrays together, so it cannot tell where one ends."""
        names = repr((self.features.shape, self.class_names)) + repr(self.node_names)
        content = hashlib.sha256(names.encode())
        for array in self._arrays():
            content.update(np.ascontiguousarray(array).data)
        return content.hexdigest()[:20]

    @cached_property
    def display_digest(self) -> str:
        """A hash of all that is shown of the graph, which adds its words and its drawing."""
        places = None if self.positions is None else np.asarray(self.positions).tobytes()
        words = self.name, self.notes, self.warnings, self.feature_names, self.node_ids
        return _hashed(self.digest, places, *words)

    def _arrays(self) -> list[np.ndarray]:
        arrays = [self.labels, *(part for split in self.splits for part in split)]
        for matrix in (self.adjacency, self.features):
            arrays.append(_stored(matrix))
            if isinstance(matrix, sp.csr_array):
                arrays += [matrix.indptr, matrix.indices]
        return list(map(np.asarray, arrays))

    def node_name(self, node: int) -> str:
        return self.node_names[node] if self.node_names else str(node)

    def node_title(self, node: int) -> str:
        """'Ann', or 'node 7' where the name alone could be taken for a quantity."""
        name = self.node_name(node)
        return f"node {name}" if name.isdecimal() else name

    def feature_name(self, feature: int) -> str:
        """The source's name for a column, or that of the node it marks, or its number from 1."""
        if self.feature_names:
            return self.feature_names[feature]
        return self.node_title(feature) if self.has_identity_features else f"feature {feature + 1}"

    def __repr__(self) -> str:
        return (
            f"Graph({self.name!r}: {self.nodes} nodes, {self.edges} edges, "
            f"{self.features.shape[1]} features, {self.classes} classes)"
        )


def own_name(graph: Graph) -> str:
    """What an experiment calls a user's graph."""
    return OWN_GRAPH + graph.digest


def small_piece(graph: Graph) -> np.ndarray:
    """All of a graph of up to 16 nodes, or else 9 around an ordinary node of its main component."""
    if graph.nodes <= 16:
        return np.arange(graph.nodes)
    members = np.flatnonzero(graph.component_of == np.bincount(graph.component_of).argmax())
    start = members[np.abs(np.diff(graph.adjacency.indptr)[members] - 3).argmin()]
    return breadth_first_order(graph.adjacency, start, return_predecessors=False)[:9]


def check_size(name: str, nodes: int, edges: int = 0) -> None:
    """Refuse a graph that is empty or past the limits."""
    if nodes < 1:
        raise UserError(f"{name} has no nodes.")
    for count, limit, what in ((nodes, MAX_NODES, "nodes"), (edges, MAX_EDGES, "edges")):
        if count > limit:
            raise UserError(f"{name} has {count:,} {what}. The limit is {limit:,}.")


def is_graph_object(value: Any) -> bool:
    """Whether `gcnviz.load` takes it: a matrix, or a graph of networkx or PyTorch Geometric."""
    marks = ("is_multigraph", "edge_index", "adj_t", "edge_stores")
    is_matrix = sp.issparse(value) or isinstance(value, np.ndarray)
    return is_matrix or any(hasattr(value, mark) for mark in marks)


def compact(matrix: Any, dtype: type = np.float64) -> sp.csr_array:
    """CSR with sorted 32-bit indices, the form that the kernels read."""
    matrix = sp.csr_array(matrix, dtype=dtype, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sp.issparse(matrix) else np.asarray(matrix)


def counted(count: int, noun: str) -> str:
    """'1 edge', '1,204 edges'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def two_digits(value: float) -> str:
    """Rounded to two significant digits, without the exponent that a format would give it.

    >>> two_digits(1234.5)
    '1,200'
    """
    return f"{float(f'{value:.2g}'):,g}"


def joined(words: Sequence[str]) -> str:
    """'a, b and c'."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are, as in 'Test ROC AUC'."""
    return words[:1].upper() + words[1:]


def _hashed(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _stored(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def _fault_of(A: sp.csr_array) -> str:
    """Spectra and operators are right only for a symmetric matrix with no loops."""
    if A.shape != A.shape[:1] * 2:
        return f"is not square, but of shape {A.shape}"
    if not (np.isfinite(A.data) & (A.data >= 0)).all():
        return "has a weight that is negative or not finite"
    if (gaps := A - A.T).nnz and (abs(gaps) > 1e-6 * A).nnz:
        return "is not symmetric"
    return "has loops on its diagonal" if A.diagonal().any() else ""


def _undirected(
    name: str, nodes: int, sources: np.ndarray, targets: np.ndarray, weights: ArrayLike | None
) -> tuple[sp.csr_array, list[str], list[str]]:
    """The adjacency matrix, notes on what was changed, and warnings of what was lost."""
    values = np.ones(len(sources)) if weights is None else np.asarray(weights, np.float64)
    ends = np.stack([sources, targets])
    for wrong, fault in (
        (((ends < 0) | (ends >= nodes)).any(axis=0), f"names a node outside 0 to {nodes - 1}"),
        (~np.isfinite(values) | (values < 0), "has a weight that is negative or not finite"),
        (values > MAX_WEIGHT, f"has a weight above the limit of {MAX_WEIGHT:g}"),
    ):
        if wrong.any():
            raise UserError(f"{name}: edge number {wrong.argmax() + 1:,} {fault}.")
    loops, weightless = sources == targets, (values == 0) & (sources != targets)
    keep = ~loops & ~weightless
    directed = compact(sp.coo_array((values[keep], ends[:, keep]), shape=(nodes, nodes)))
    if weights is None:
        directed.data[:] = 1
    adjacency = compact(directed.maximum(directed.T))
    one_way = adjacency.nnz - directed.nnz
    both_ways = adjacency.nnz // 2 - one_way
    repeats = keep.sum() - directed.nnz
    unequal = 0
    if weights is not None and both_ways:
        smaller = directed.minimum(directed.T)
        unequal = (adjacency.multiply(smaller > 0) > smaller * (1 + 1e-6)).nnz // 2
    changes = (
        (loops.sum(), "Dropped {}: each layer type adds its own.", "self-loop"),
        (weights is None and repeats, "Merged {}.", "repeated edge"),
        (one_way, "Symmetrised {} given in one direction only.", "edge"),
        (both_ways, "Merged the two directions of {}.", "edge"),
    )
    losses = (
        (weightless.sum(), "Dropped {} of weight zero.", "edge"),
        (weights is not None and repeats, "Merged {}, adding the weights.", "repeated edge"),
        (unequal, "Kept the larger weight of {} whose two directions differ.", "edge"),
    )
    notes, warnings = (
        [text.format(counted(count, noun)) for count, text, noun in lines if count]
        for lines in (changes, losses)
    )
    return adjacency, notes, warnings


def _features(name: str, nodes: int, features: Any, changes: list[str]) -> Matrix:
    if features.ndim != 2 or features.shape[0] != nodes or not features.shape[1]:
        raise UserError(f"{name} has {nodes:,} nodes, but features of shape {features.shape}.")
    if features.shape[1] > MAX_FEATURES:
        raise UserError(f"{name} has more than the limit of {MAX_FEATURES:,} features.")
    filled = features.count_nonzero() if sp.issparse(features) else np.count_nonzero(features)
    with np.errstate(over="ignore", invalid="ignore"):
        if filled < 0.2 * nodes * features.shape[1]:
            features = compact(features.astype(np.float32), np.float32)
        else:
            given = dense(features)
            features = np.array(given, np.float32, order="C")
            if given.itemsize > 4 and len(faint := faint_columns(given)):
                features[:, faint] = given[:, faint] - given[:, faint].min(axis=0)
                columns = counted(len(faint), "feature")
                changes.append(f"Counted {columns} from the smallest value, to keep the precision.")
    if not np.isfinite(_stored(features)).all():
        raise UserError(f"{name} has a feature that is not a finite number.")
    return features

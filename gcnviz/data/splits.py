"""Which nodes train, which choose the epoch, and which give the final score."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from gcnviz.cache import DERIVED
from gcnviz.choice import Choice
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph, Split, counted

SPLITS = {
    "public": Choice("Public", "The split that came with the graph."),
    "random": Choice("Random", "Random nodes, in the public split's sizes or else 60/20/20%."),
    "per-class": Choice("Per class", "A fixed number of training nodes from each class."),
}
_SHARES = {"train": 3, "validation": 1, "test": 1}
MAX_CLASSES = 256
MAX_EDGES_TO_DETECT = 300_000


def make_split(graph: Graph, kind: str, labels: int, seed: int) -> Split:
    """Three disjoint, non-empty sets of labelled nodes.

    public      the source's own; of several, the seed picks one
    random      as many nodes in each part as the public split has, or else 60/20/20
    per-class   `labels` training nodes a class; a third of the rest validates
    """
    _check_classes(graph)
    public = graph.splits[seed % len(graph.splits)] if graph.splits else None
    if kind == "public":
        if public is None or not all(map(len, public)):
            raise UserError(f"{graph.name} has no public split. Choose random or per-class.")
        return public
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(graph.labels != UNLABELLED))
    classes = graph.labels[shuffled]
    sizes = np.bincount(classes, minlength=graph.classes)
    if kind == "per-class":
        wanted = np.full(graph.classes, labels)
    elif public is not None:
        wanted = np.bincount(graph.labels[public.train], minlength=graph.classes)
    else:
        wanted = np.ceil(0.6 * sizes)
    # Every class trains, and one of two or more nodes also keeps some back.
    wanted = np.clip(wanted, 1, np.maximum(2 * sizes // 3, 1))
    chosen = [np.flatnonzero(classes == c)[: int(count)] for c, count in enumerate(wanted)]
    train = np.sort(np.concatenate(chosen))[: len(shuffled) - 2]
    rest = np.delete(shuffled, train)
    validate, test = len(rest) // (3 if kind == "per-class" else 2), len(rest)
    if kind == "random" and public is not None:
        validate, test = len(public.validation), len(public.test)
    validate = int(np.clip(validate, 1, len(rest) - 1))
    parts = shuffled[train], rest[:validate], rest[validate:][: max(test, 1)]
    return Split(*map(np.sort, parts))


def completed_split(
    sets: Mapping[str, np.ndarray], labels: np.ndarray, warn: Callable[[str], None]
) -> Split | None:
    """A user's sets, as three parts of labelled nodes that share none.

    Their test nodes stay the test nodes. A part that is missing is drawn, always in the same way.
    """
    free = labels != UNLABELLED
    parts = {}
    for part in reversed(Split._fields):
        nodes = sets.get(part, np.zeros(0, np.int64))
        parts[part] = nodes[free[nodes]]
        if shared := (labels[nodes] != UNLABELLED).sum() - len(parts[part]):
            scored = "test" if part == "validation" else "validation or test"
            warn(
                f"The masks overlap. Took {counted(shared, 'node')} out of the {part} mask, for "
                f"being in the {scored} mask too."
            )
        free[nodes] = False
    if missing := [part for part in Split._fields if not len(parts[part])]:
        random, origin = np.random.default_rng(0), "that are in no mask"
        pool = random.permutation(np.flatnonzero(free))
        if len(pool) < len(missing):
            pool = random.permutation(parts["train"])[: len(parts["train"]) * len(missing) // 4]
            parts["train"], origin = np.setdiff1d(parts["train"], pool), "of the train mask"
        if len(pool) < len(missing) or len(missing) == len(parts):
            warn(f"Left out a split, as it has no {' and no '.join(missing)} nodes.")
            return None
        shares = np.cumsum([_SHARES[part] for part in missing])
        drawn = np.split(pool, len(pool) * shares[:-1] // shares[-1])
        for part, nodes in zip(missing, drawn, strict=True):
            parts[part] = np.sort(nodes)
            took = f"{counted(len(nodes), 'node')} {origin}"
            warn(f"The split has no {part} mask of its own, so it is made of {took}.")
    return Split(**parts)


def _check_classes(graph: Graph) -> None:
    if graph.classes < 2 or graph.labelled < 3:
        raise UserError(
            f"Training needs two classes and three labelled nodes, and {graph.name} has "
            f"{counted(graph.labelled, 'labelled node')} in {graph.classes} classes. Name a class "
            "column, or learn the graph's communities by setting classes to detected."
        )
    if graph.classes > MAX_CLASSES:
        raise UserError(f"{graph.name} has {graph.classes:,} classes. The limit is {MAX_CLASSES}.")


def with_detected_classes(graph: Graph, most: int = 12) -> Graph:
    """The graph with its `most` largest Louvain communities in place of its classes."""

    def relabelled() -> Graph:
        labels = _communities(graph, most)
        return replace(
            graph,
            labels=labels,
            class_names=tuple(f"Detected community {n + 1}" for n in range(labels.max() + 1)),
            splits=(),
            notes=(*graph.notes, "The classes are communities detected from the edges (Louvain)."),
        )

    return DERIVED.obtain(("detected classes", graph.display_digest, most), relabelled)


def _communities(graph: Graph, most: int) -> np.ndarray:
    import networkx as nx

    if graph.edges > MAX_EDGES_TO_DETECT:
        raise UserError(
            f"Communities are detected in graphs of up to {MAX_EDGES_TO_DETECT:,} edges, "
            f"and {graph.name} has {graph.edges:,}."
        )
    found = nx.community.louvain_communities(nx.from_scipy_sparse_array(graph.adjacency), seed=0)
    found = sorted(found, key=lambda members: (-len(members), min(members)))[:most]
    labels = np.full(graph.nodes, UNLABELLED)
    for number, members in enumerate(found):
        labels[list(members)] = number
    return labels

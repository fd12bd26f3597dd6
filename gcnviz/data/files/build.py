"""The step that all formats share: choose the columns, join the ids, build the Graph."""

import re
from collections.abc import Collection
from pathlib import PurePath

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files import columns, words
from gcnviz.data.files.cells import distinct, is_number
from gcnviz.data.files.choices import Choices, Reading
from gcnviz.data.files.classes import read_classes
from gcnviz.data.files.features import Block, encode
from gcnviz.data.files.join import Joined, join
from gcnviz.data.files.parts import MATRIX, Parts, Table, listed
from gcnviz.data.files.roles import find_edges
from gcnviz.graph import UNLABELLED, Graph, Split


def build(parts: Parts, choices: Choices, format: str) -> Reading:
    parts = find_edges(parts, choices)
    edges, notes = parts.edges, parts.notes
    assert edges is not None
    ends = columns.choose_ends(edges, choices, notes)
    weight = columns.choose_weight(edges, ends, choices.weight, notes)
    joined = join(parts, edges, ends, choices.node)
    weights = columns.read_weights(edges, weight, notes) if weight else None

    nodes = joined.attributes
    candidates = columns.class_candidates(nodes)
    label = parts.known.label if choices.label is None else choices.label
    if label is None:
        label = columns.choose_label(nodes, candidates, notes)
    labels, class_names = np.full(len(nodes), UNLABELLED), list[str]()
    if label:
        label = columns.find(label, nodes.columns, nodes.name)
        labels, class_names = read_classes(nodes, label, notes)
    withheld = [label] if label else candidates if label is None else [parts.known.label]
    used, blocks = _features(parts, nodes, choices.features, withheld, labels)
    matrices = [sp.csr_array(block.matrix) for block in blocks]

    graph = Graph.from_edges(
        PurePath(edges.name.partition(", sheet")[0]).stem,
        len(nodes),
        joined.ends[:, 0],
        joined.ends[:, 1],
        weights,
        features=sp.hstack(matrices, format="csr") if blocks else None,
        labels=labels,
        class_names=class_names,
        node_names=_names(joined, label, notes),
        splits=_labelled_splits(parts, labels),
        notes=notes,
        feature_names=[name for block in blocks for name in block.names],
    )
    choosable = joined.id_column and (parts.tables or not parts.fixed)
    return Reading(
        graph,
        format,
        Choices(*ends, weight, joined.id_column, label or "", tuple(used)),
        () if parts.fixed else tuple(edges.columns),
        _node_columns(parts, joined) if choosable else (),
        tuple(candidates),
        label is None,
    )


def _node_columns(parts: Parts, joined: Joined) -> tuple[str, ...]:
    matrix = [] if parts.features is None else [MATRIX]
    return tuple(dict.fromkeys([joined.id_column, *joined.attributes.columns, *matrix]))


def _features(
    parts: Parts,
    nodes: Table,
    wanted: tuple[str, ...] | None,
    withheld: Collection[str | None],
    labels: np.ndarray,
) -> tuple[list[str], list[Block]]:
    """The columns used and their features. `withheld` are those that are, or may be, the class."""
    names = [*nodes.columns, *([] if parts.features is None else [MATRIX])]
    if wanted is not None:
        names = list(dict.fromkeys(columns.find(name, names, nodes.name) for name in wanted))
        if leaked := [name for name in names if name in withheld]:
            parts.notes.append(f"Left out of the features, as the class: {listed(leaked)}.")
    own = [name for name in names if name in nodes.columns and name not in withheld]
    used, blocks = encode(nodes, own, wanted is not None, labels, parts.notes)
    if parts.features is not None and MATRIX in names:
        matrix = sp.csr_array(parts.features.astype(np.float32))
        matrix.resize((len(nodes), matrix.shape[1]))
        # A ready matrix has no names, and needs numbers only to stand beside named columns.
        numbers = [f"feature {n + 1}" for n in range(matrix.shape[1])] if blocks else []
        used, blocks = [*used, MATRIX], [*blocks, Block(matrix, numbers)]
    return used, blocks


def _names(joined: Joined, label: str | None, notes: list[str]) -> list[str]:
    """The ids, unless they are mere numbers and a column gives each node a name of its own."""
    table = joined.attributes
    for column in words.named(table.columns, words.NAME):
        names = table.columns[column]
        proper = (
            "" not in names and distinct(names) == len(names) and not all(map(is_number, names))
        )
        if proper and column != label and all(re.fullmatch(r"n?[\d.]+", i) for i in joined.ids):
            notes.append(f'Named the nodes by "{column}".')
            return list(names)
    return list(joined.ids)


def _labelled_splits(parts: Parts, labels: np.ndarray) -> list[Split]:
    splits = [Split(*(part[labels[part] != UNLABELLED] for part in s)) for s in parts.splits]
    usable = [split for split in splits if all(map(len, split))]
    if sum(len(p) for s in usable for p in s) < sum(len(p) for s in parts.splits for p in s):
        parts.notes.append("Took unlabelled nodes out of the splits, and dropped any left empty.")
    return usable

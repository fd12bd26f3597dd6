"""The step that all formats share: choose the columns, join the ids, build the Graph."""

import re
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files import classes, column_names, masks
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import distinct, is_number
from gcnviz.data.files.choices import Reading
from gcnviz.data.files.edge_table import find_edges
from gcnviz.data.files.endpoint_columns import choose_ends
from gcnviz.data.files.features import read_features
from gcnviz.data.files.join import Joined, join
from gcnviz.data.files.node_names import doubt_names, read_ends
from gcnviz.data.files.parts import MATRIX, Parts, find
from gcnviz.data.files.weights import choose_weight, read_weights
from gcnviz.graph import UNLABELLED, Graph


def build(parts: Parts, account: Account, format: str) -> Reading:
    parts, asked = find_edges(parts, account), account.asked
    assert parts.edges is not None
    ends = choose_ends(parts, account)
    weight = choose_weight(parts, ends, account)
    edges, codes, names = read_ends(parts.edges, ends, account)
    joined = join(parts, edges, codes, names, account)
    if edges.is_typed:
        doubt_names(joined.ids, account)
    is_header_sure = bool(asked.source and asked.target) or bool(joined.id_column)
    if edges.doubt and (not is_header_sure or ends[0] in joined.ids):
        account.warn(edges.doubt)

    nodes = joined.attributes
    columns = [*nodes.columns, *([] if nodes.matrix is None else [MATRIX])]
    in_columns = masks.take_columns(nodes, account)
    candidates = classes.class_candidates(nodes)
    label = parts.known.label if asked.label is None else asked.label
    label = classes.choose_label(nodes, candidates, account) if label is None else label
    is_choosable = bool(joined.id_column and (parts.tables or not parts.fixed))
    if is_choosable and nodes.columns:
        account.menu("label", None, ["", *candidates, *nodes.columns])
    labels, class_names = np.full(len(nodes), UNLABELLED), list[str]()
    if label:
        [label] = find("label", [label], nodes.columns, nodes.name)
        labels, class_names = classes.read_classes(nodes, label, account)
    withheld = [label] if label else candidates if label is None else [parts.known.label]
    used, blocks = read_features(nodes, withheld, labels, account)
    if is_choosable and nodes.columns:
        account.menu("label", label, account.menus["label"].options)
        account.menu("features", tuple(used), (c for c in [*used, *columns] if c != label))

    weights = read_weights(edges, ends, weight, account) if weight else None
    kept = slice(None) if weights is None else ~np.isnan(weights)
    shown = _names(joined, label, account)
    graph = Graph.from_edges(
        PurePath(edges.name.partition(", sheet")[0]).stem,
        len(nodes),
        joined.ends[kept, 0],
        joined.ends[kept, 1],
        None if weights is None else weights[kept],
        features=sp.hstack([sp.csr_array(b.matrix) for b in blocks], "csr") if blocks else None,
        labels=labels,
        class_names=class_names,
        node_names=list(joined.ids if shown is None else shown),
        node_ids=[] if shown is None else list(joined.ids),
        splits=masks.read_splits(parts, in_columns, joined.ids, labels, account),
        notes=list(dict.fromkeys(account.notes)),
        warnings=list(dict.fromkeys(account.warnings)),
        feature_names=[name for block in blocks for name in block.names],
    )
    if not graph.edges:
        graph = replace(graph, warnings=(*graph.warnings, "The graph has no edges."))
    choices = replace(asked, source=ends[0], target=ends[1], weight=weight, node=joined.id_column)
    choices = replace(choices, label=label or "", features=tuple(used))
    unjoined = tuple(account.unjoined)
    return Reading(
        graph, format, choices, tuple(candidates), label is None, account.menus, unjoined
    )


def _names(joined: Joined, label: str | None, account: Account) -> np.ndarray | None:
    """Where the ids are mere numbers, a column that gives each node a name of its own."""
    table = joined.attributes
    for column in column_names.named(table.columns, column_names.NAME):
        names = table.columns[column]
        proper = distinct(names) == len(names) and not ("" in names or all(map(is_number, names)))
        if proper and column != label and all(re.fullmatch(r"n?[\d.]+", i) for i in joined.ids):
            account.note(f'Named the nodes by "{column}".')
            return names
    return None

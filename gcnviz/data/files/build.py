"""The step that all formats share: choose the columns, join the ids, build the Graph."""

import re
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files import classes, column_names, masks
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import distinct, is_number, mapped
from gcnviz.data.files.choices import Reading
from gcnviz.data.files.edge_table import find_edges
from gcnviz.data.files.features import read_features
from gcnviz.data.files.join import Joined, join
from gcnviz.data.files.namesakes import distinct_ends
from gcnviz.data.files.node_names import doubt_names, read_ends
from gcnviz.data.files.parts import MATRIX, Parts, Table, find
from gcnviz.data.files.weights import choose_weight, read_weights
from gcnviz.data.splits import completed_split
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph, Split


def build(parts: Parts, account: Account, format: str) -> Reading:
    lists = masks.take_lists(parts)
    if parts.edges is None and not parts.tables:
        raise UserError("These files hold only a split. Add the files of the graph.")
    parts, asked = find_edges(parts, account), account.asked
    assert parts.edges is not None
    ends = distinct_ends(parts, account)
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
    given = masks.given_splits(parts, lists, in_columns, joined, account)
    spare = account.menus["label"].options if "label" in account.menus else ()
    is_choosable = bool(nodes.columns and (parts.tables or not parts.fixed))
    if is_choosable or spare:
        account.menu("label", None, ["", *nodes.columns, *spare, *[parts.known.label or ""]])
    candidates = classes.class_candidates(nodes, account)
    label = parts.known.label if asked.label is None else asked.label
    label = classes.choose_label(nodes, candidates, account) if label is None else label
    label = label and find("label", label, nodes.columns, nodes.name)
    if is_choosable or spare:
        account.menu("label", label, ["", *candidates, *account.menus["label"].options])
    labels, class_names = np.full(len(nodes), UNLABELLED), list[str]()
    if label:
        labels, class_names = classes.read_classes(nodes, label, given, account)
    withheld = [label] if label else candidates if label is None else [parts.known.label]
    used, blocks = read_features(nodes, withheld, labels, account)
    if is_choosable:
        account.menu("features", tuple(used), (c for c in [*used, *columns] if c != label))

    weights = read_weights(edges, ends, weight, account) if weight else None
    kept = slice(None) if weights is None else ~np.isnan(weights)
    shown = _names(joined, label, account)
    sources, targets = _oriented(edges, joined.ends)[kept].T
    splits = _splits(given, labels, account)
    graph = Graph.from_edges(
        PurePath(edges.name.partition(", sheet")[0]).stem,
        len(nodes),
        sources,
        targets,
        None if weights is None else weights[kept],
        features=sp.hstack([sp.csr_array(b.matrix) for b in blocks], "csr") if blocks else None,
        labels=labels,
        class_names=class_names,
        node_names=list(joined.ids if shown is None else shown),
        node_ids=[] if shown is None else list(joined.ids),
        splits=splits,
        notes=list(dict.fromkeys(account.notes)),
        warnings=list(dict.fromkeys(account.warnings)),
        feature_names=[name for block in blocks for name in block.names],
    )
    if graph.scaling == "columns":
        raw = "The features are measurements in their own units, so training standardises them."
        graph = replace(graph, notes=(*graph.notes, raw))
    if not graph.edges:
        graph = replace(graph, warnings=(*graph.warnings, "The graph has no edges."))
    choices = replace(asked, source=ends[0], target=ends[1], weight=weight, node=joined.id_column)
    choices = replace(choices, label=label or "", features=tuple(used))
    return Reading(graph, format, choices, tuple(candidates), label is None, account.menus)


def _oriented(edges: Table, ends: np.ndarray) -> np.ndarray:
    """Where a file says that edges have no direction, as Gephi's Type does, b–a repeats a–b."""
    undirected = np.broadcast_to(edges.undirected, len(edges))
    for name in column_names.named(edges.columns, ("type", "direction")):
        undirected = undirected | (mapped(column_names.word, edges.columns[name]) == "undirected")
    return np.where(undirected[:, None], np.sort(ends, axis=1), ends) if undirected.any() else ends


def _splits(given: list[masks.Masks], labels: np.ndarray, account: Account) -> list[Split]:
    if given and (labels == UNLABELLED).all():
        account.note("Left out the split, as no node has a class.")
        return []
    if any((labels[nodes] == UNLABELLED).any() for sets in given for nodes in sets.values()):
        account.note("Took unlabelled nodes out of the split.")
    return [split for sets in given if (split := completed_split(sets, labels, account.warn))]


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

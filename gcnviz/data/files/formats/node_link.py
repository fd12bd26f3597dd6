"""JSON: node-link, as networkx, d3, Cytoscape, graphology and vis.js write it, or keyed by node."""

import json
import re
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from gcnviz.data.files import adjacency_lists, column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import is_number, text
from gcnviz.data.files.feature_lists import from_feature_lists
from gcnviz.data.files.masks import part_named
from gcnviz.data.files.parts import Format, Parts, listed, numbered
from gcnviz.data.files.records import from_records
from gcnviz.errors import UserError


def _flat(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {"id": record}
    for wrapper in ("data", "attributes", "metadata"):
        if isinstance(record.get(wrapper), dict):
            record |= record.pop(wrapper)
    return record


def _edge(record: Any) -> tuple[Any, Any, dict[str, Any]]:
    if isinstance(record, list):
        record = dict(zip(("source", "target", "weight"), record, strict=False))
    record = _flat(record)
    keys = (
        ("source", "target") if "source" in record else column_names.named_ends(record) or ("", "")
    )
    ends = [record.pop(key, None) for key in keys]
    # d3 replaces each end by its whole node once a layout has run.
    source, target = (e.get("id", e.get("index")) if isinstance(e, dict) else e for e in ends)
    return source, target, record


def _lists(name: str, data: Any, account: Account) -> tuple[Any, list[Any]]:
    """The nodes and the links, wherever the writer put them."""
    for wrapper in ("elements", "graph"):
        if isinstance(data, dict) and "nodes" not in data:
            data = data.get(wrapper, data)
    if isinstance(data, list):
        records, data = data, {}
        for record in records:
            is_link = isinstance(record, list) or column_names.named_ends(_flat(record))
            data.setdefault("links" if is_link else "nodes", []).append(record)
    fields = {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
    links = fields.pop("links" if "links" in fields else "edges", None)
    nodes = fields.pop("nodes" if "nodes" in fields else "vertices", [])
    if not isinstance(links, list):
        raise UserError(f'{name} is not node-link JSON: it has no list of "links" or "edges".')
    if unused := [key for key, value in fields.items() if isinstance(value, list) and value]:
        account.warn(f"Left out these lists of {name}: {listed(unused)}.")
    return nodes, links


def _id_key(nodes: list[dict[str, Any]], ends: set[str]) -> str | None:
    """The attribute that the links refer to, or None if they refer to positions."""
    keys = column_names.named(nodes[0], (*column_names.ID, "name", "label"))
    found = {key: len(ends & {text(node.get(key)) for node in nodes}) for key in keys}
    best = max(found, key=found.__getitem__, default=None)
    positions = ends <= {*map(str, range(len(nodes)))}
    return None if best is None or (positions and found[best] < len(ends)) else best


def _by_node(name: str, data: dict[str, Any], account: Account) -> Parts:
    """A mapping from each node to its neighbours, to its features as in MUSAE, or to one value.

    If the keys are the parts of a split, each has a list of its nodes.
    """
    if all(map(part_named, data)):
        lists = {f"{key} in {name}": np.array([*map(text, data[key])], object) for key in data}
        return Parts(tables=[numbered(key, "entry", {"id": ids}) for key, ids in lists.items()])
    table = numbered(name, "entry", {"id": np.array([*map(text, data)], object)})
    if not any(isinstance(value, list) for value in data.values()):
        table.columns["value"] = np.array([*map(text, data.values())], object)
        return Parts(tables=[table])
    rows = [[text(node), *map(text, values)] for node, values in data.items()]
    is_named_so = re.search("(?i)feat|attr|genre", PurePath(name).name)
    if not is_named_so and adjacency_lists.share_known(rows) == 1:
        read = f"Read {name} as an adjacency list: each node, with its neighbours."
        account.remark(read, matters=not adjacency_lists.is_mutual(rows))
        return adjacency_lists.from_lists(name, rows, table.rows)
    table.matrix = from_feature_lists(name, [row[1:] for row in rows], account)
    return Parts(tables=[table])


def _is_by_node(data: Any) -> bool:
    if (
        not isinstance(data, dict)
        or not data
        or column_names.named(data, ("nodes", "links", "edges"))
    ):
        return False
    cells = (
        cell for value in data.values() for cell in (value if isinstance(value, list) else [value])
    )
    kinds = {isinstance(value, list) for value in data.values()}
    return len(kinds) == 1 and not any(isinstance(cell, list | dict) for cell in cells)


def read(name: str, content: str, account: Account) -> Parts:
    data = json.loads(content, object_pairs_hook=partial(_without_repeats, name, account))
    if _is_by_node(data):
        return _by_node(name, data, account)
    nodes, links = _lists(name, data, account)
    undirected = bool(re.search(r'"directed"\s*:\s*false|"type"\s*:\s*"undirected"', content))
    undirected &= not re.search(r'"directed"\s*:\s*true|"type"\s*:\s*"directed"', content)
    if isinstance(nodes, dict):
        nodes = [_flat(node) | {"id": key} for key, node in nodes.items()]
    nodes, edges = [_flat(node) for node in nodes], [_edge(link) for link in links]
    if nodes and (key := _id_key(nodes, {text(end) for edge in edges for end in edge[:2]})):
        named = [(node.pop(key, None), node) for node in nodes]
        return from_records(name, named, edges, account, undirected)
    if nodes:
        has_numbers = any(
            is_number(text(nodes[0][k])) for k in column_names.named(nodes[0], column_names.ID)
        )
        read = "Read the ends of each link as positions in the list of nodes, and not as ids."
        account.remark(read, matters=has_numbers)
    return from_records(name, list(enumerate(nodes)), edges, account, undirected)


def _without_repeats(name: str, account: Account, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        account.warn(f"{name} repeats a key within one object, and only its last value was kept.")
    return record


FORMAT = Format(
    "node-link JSON",
    (".json", ".cyjs"),
    read,
    opening=r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[\s*["\d]',
)

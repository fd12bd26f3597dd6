"""Node-link JSON, as networkx, d3, Cytoscape, graphology and vis.js write it."""

import json
from typing import Any

from gcnviz.data.files import words
from gcnviz.data.files.cells import text
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import from_records
from gcnviz.data.files.unpack import as_text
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
    keys = ("source", "target") if "source" in record else words.named_ends(record) or ("", "")
    ends = [record.pop(key, None) for key in keys]
    # d3 replaces each end by its whole node once a layout has run.
    source, target = (e.get("id", e.get("index")) if isinstance(e, dict) else e for e in ends)
    return source, target, record


def _lists(name: str, data: Any) -> tuple[Any, list[Any]]:
    """The nodes and the links, wherever the writer put them."""
    for wrapper in ("elements", "graph"):
        if isinstance(data, dict) and "nodes" not in data:
            data = data.get(wrapper, data)
    if isinstance(data, list):
        records, data = data, {}
        for record in records:
            is_link = isinstance(record, list) or words.named_ends(_flat(record))
            data.setdefault("links" if is_link else "nodes", []).append(record)
    lists = {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
    links = lists.get("links", lists.get("edges"))
    if not isinstance(links, list):
        raise UserError(f'{name} is not node-link JSON: it has no list of "links" or "edges".')
    return lists.get("nodes", lists.get("vertices", [])), links


def _id_key(nodes: list[dict[str, Any]], ends: set[str]) -> str | None:
    """The attribute that the links refer to, or None if they refer to positions."""
    keys = words.named(nodes[0], (*words.ID, "name", "label"))
    found = {key: len(ends & {text(node.get(key)) for node in nodes}) for key in keys}
    best = max(found, key=found.__getitem__, default=None)
    positions = ends <= {*map(str, range(len(nodes)))}
    return None if best is None or (positions and found[best] < len(ends)) else best


def read(name: str, content: bytes) -> Parts:
    nodes, links = _lists(name, json.loads(as_text(name, content)))
    if isinstance(nodes, dict):
        nodes = [_flat(node) | {"id": key} for key, node in nodes.items()]
    nodes, edges = [_flat(node) for node in nodes], [_edge(link) for link in links]
    if nodes and (key := _id_key(nodes, {text(end) for edge in edges for end in edge[:2]})):
        return from_records(name, [(node.pop(key, None), node) for node in nodes], edges)
    parts = from_records(name, list(enumerate(nodes)), edges)
    if nodes:
        parts.notes.append("Read the ends of each link as positions in the list of nodes.")
    return parts


FORMAT = Format("node-link JSON", (".json", ".cyjs"), read)

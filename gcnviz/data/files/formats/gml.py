"""GML. networkx's parser refuses repeated edges and misreads igraph's 1e-05, so it is not used."""

import html
import re
from typing import Any

from gcnviz.data.files.account import Account
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import from_records
from gcnviz.errors import UserError
from gcnviz.graph import check_size

_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]"]|[^\s\[\]"]+')
_LISTS = ("graph", "node", "edge")


def _add(block: dict[str, Any], key: str, value: str) -> None:
    """A repeated key is how networkx writes a list."""
    if key not in block:
        block[key] = value
    elif isinstance(block[key], list):
        block[key].append(value)
    else:
        block[key] = [block[key], value]


def _parse(name: str, text: str) -> dict[str, Any]:
    """Nested dictionaries. The blocks named in _LISTS are gathered under "[node]" and so on."""
    stack: list[dict[str, Any]] = [{}]
    key = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] == "#":
            continue
        if key is None and token == "]" and len(stack) > 1:
            stack.pop()
        elif key is None and (token[0].isalpha() or token[0] == "_"):
            key = token
        elif key is None or token in ']"':
            line = text.count("\n", 0, match.start()) + 1
            wanted = "a key" if key is None else f"a value for {key[:40]}"
            raise UserError(f"{name}, line {line:,}: expected {wanted}, found {token[:40]}.")
        elif token == "[":
            inner: dict[str, Any] = {}
            if key in _LISTS:
                stack[-1].setdefault(f"[{key}]", []).append(inner)
            else:
                stack[-1][key] = inner
            stack.append(inner)
            key = None
        else:
            _add(stack[-1], key, html.unescape(token.strip('"')))
            key = None
    if len(stack) > 1:
        raise UserError(f"{name} ends on line {len(text.splitlines()):,}, before its last ].")
    return stack[0]


def read(name: str, text: str, account: Account) -> Parts:
    nodes, edges = (sum(1 for _ in re.finditer(rf"{key}\s*\[", text)) for key in _LISTS[1:])
    check_size(name, max(nodes, 1), edges)
    if len(graphs := _parse(name, text).get("[graph]", [])) != 1:
        raise UserError(f"{name} must hold one graph [ ... ], and holds {len(graphs)}.")
    graph = graphs[0]
    vertices = [(node.pop("id", None), node) for node in graph.get("[node]", [])]
    links = [(e.pop("source", None), e.pop("target", None), e) for e in graph.get("[edge]", [])]
    return from_records(name, vertices, links, account, graph.get("directed", "0") == "0")


FORMAT = Format("GML", (".gml",), read, opening=r"((creator|version)\s.*\s+)*graph\s*\[")

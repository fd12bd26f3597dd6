"""The text forms of edits: `0-31,2-8` for edges, `5,9` for nodes and `5:1` for a node's class."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gcnviz.data.edits import Items
from gcnviz.errors import UserError

MOST = 500


class Form(NamedTuple):
    """`mark` stands between the two numbers of an item, if it has two."""

    mark: str
    allowed: str

    def read(self, name: str, value: Any) -> Items:
        """From text, or from Python's lists and dicts. Equal edits come out equal."""
        if isinstance(value, Mapping):
            value = value.items()
        if isinstance(value, Iterable) and not isinstance(value, str):
            value = self.write(item if _is_pair(item) else [item] for item in value)
        parts = [part.strip() for part in str(value).split(",") if part.strip()]
        if len(parts) > MOST:
            raise UserError(f"{name} can have up to {MOST} entries.")
        pattern = rf"\s*{self.mark}\s*".join(["([0-9]{1,9})"] * (2 if self.mark else 1))
        items = set()
        for part in parts:
            match = re.fullmatch(pattern, part)
            item = tuple(map(int, match.groups())) if match else ()
            if not item or (self is EDGES and item[0] == item[1]):
                raise UserError(f"{name} must be {self.allowed}, not {part[:40]!r}.")
            items.add(tuple(sorted(item)) if self is EDGES else item)
        if self is CLASSES and len({item[0] for item in items}) < len(items):
            raise UserError(f"{name} gives one node two classes.")
        return tuple(sorted(items))

    def write(self, items: Iterable[Iterable]) -> str:
        return ",".join(self.mark.join(map(str, item)) for item in items)


def _is_pair(item: Any) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str)


EDGES = Form("-", "pairs of two nodes' numbers, such as 0-31,2-8")
NODES = Form("", "nodes' numbers, such as 5,9")
CLASSES = Form(":", "pairs of a node's and a class's number, such as 5:1,9:0")

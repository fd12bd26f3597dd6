"""What column names usually mean."""

import re
from collections.abc import Collection, Iterable

ENDS = (
    ("source", "target"),
    ("source", "targets"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "trg"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("parent", "child"),
    ("start", "end"),
    ("head", "tail"),
    ("1", "2"),
)
_PAIRS = (
    "u v, i j, v1 v2, home away, user friend, user follower, follower followee, "
    "follower followed, citing cited, caller callee, winner loser, ego alter, employee manager, "
    "sender recipient, user follows, bait prey, regulator target, paper reference"
)
_ROLES = "source|target|from|to|home|away"
WEIGHT = ("weight", "weights", "value", "strength", "count", "w")
ID = ("id", "node", "nodeid", "vertex", "key", "index", "suid")
NAME = ("label", "name", "idattribute", "title")
CLASS = ("class", "label", "labels", "y", "category", "community", "group", "modularityclass")
HEADER = {*WEIGHT, *ID, *NAME, *CLASS, "source", "target", "from", "to"} - {"w", "y"}
ID_SPACE = re.compile(r"(?<=ID)\((.+)\)$")
"""As in Neo4j's :START_ID(Actor)."""
_MARKS = re.compile(r"[\W_]+")
_OF_A_NODE = re.compile("node|vertex|name|id")
_ENDS_IN_ID = re.compile(r"[\W_](?i:id)$|[a-z]I[dD]$")


def word(name: str) -> str:
    """A name without case, spacing or punctuation."""
    return name.casefold() if name.isalnum() else _MARKS.sub("", name.casefold())


def named(names: Iterable[str], words: Collection[str]) -> list[str]:
    """The names that are one of `words`, in the order of `words`."""
    found = [(word(name), name) for name in names]
    return [name for wanted in words for plain, name in found if plain == wanted]


def named_ends(names: Iterable[str]) -> tuple[str, str] | None:
    """Two names such as Source and Target, FromNodeId and ToNodeId, or id_1 and id_2."""
    stems: dict[str, str] = {}
    for name in names:
        stem = _OF_A_NODE.sub("", word(ID_SPACE.sub("", name)))
        if not word(name).isdigit():
            stems.setdefault(stem, name)
    return next(((stems[a], stems[b]) for a, b in ENDS if a in stems and b in stems), None)


def are_twins(one: str, other: str) -> bool:
    """Whether two names speak of one kind of thing, as Person A and Person B, or home and away."""
    stems = [re.sub("id$", "", word(name)) for name in (one, other)]
    if any({*stems} == {*pair.split()} for pair in _PAIRS.split(",")):
        return True
    bare = [re.sub(rf"^({_ROLES})|([12ab]|{_ROLES})$", "", stem) for stem in stems]
    return (bare[0] == bare[1] and len(bare[0]) > 1) or other.startswith(f"{one} (")


def is_row_number(name: str) -> bool:
    """Such as "#" or "No.". A column with no name in its header is called "column 1"."""
    return is_id(name) or word(name) in ("", "column1", "no", "nr", "number", "row", "edge")


def is_id(name: str) -> bool:
    return word(name) in ID or bool(_ENDS_IN_ID.search(ID_SPACE.sub("", name)))

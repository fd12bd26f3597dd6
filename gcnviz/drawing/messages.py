"""The panel of moving messages, which player/messages.js draws.

senders -> edges, as thick as their coefficients -> a sum -> one stage after another
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcnviz.drawing.reel import Action, Panel


@dataclass(frozen=True)
class Strip:
    """A vector, with a coloured cell for each of its `values`.

    limit   the size of a value that has full colour
    names   what each cell is
    holds   what the cells are together, such as "16 units"
    text    a single value as it is printed. It is then drawn as a node.
    """

    label: str
    values: np.ndarray
    limit: float = 1.0
    names: Sequence[str] = ()
    holds: str = ""
    text: str = ""


@dataclass(frozen=True)
class Sender:
    """With no `coefficient`, its strip is the messages of several nodes, already added up."""

    strip: Strip
    coefficient: float | None
    written: str
    action: Action | None = None


@dataclass(frozen=True)
class Mix:
    """The senders' strips, each times its coefficient, add up to `total`."""

    senders: Sequence[Sender]
    total: Strip


@dataclass(frozen=True)
class Stage:
    """One thing that is done to the vector. It may also use vectors that it is `given`."""

    sign: str
    sentence: str
    result: Strip
    given: Sequence[Strip] = ()


@dataclass(frozen=True)
class Words:
    """The headings over the senders and the edges, and the sentences that no Stage has."""

    senders: str
    edges: str
    sending: str
    summing: str
    finished: str


def messages(
    title: str,
    mixes: Sequence[Mix],
    stages: Sequence[Stage],
    words: Words,
    *,
    story: str,
    help: str,
    size: str,
    caption: str = "",
) -> Panel:
    """It plays once for each `story`. Within one, new numbers take the place of the old."""
    card = {"kind": "messages", "title": title, "help": help, "size": size, "caption": caption}
    return card | {"mixes": mixes, "stages": stages, "words": words, "story": story}

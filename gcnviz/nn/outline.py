"""What a network is made of, stage by stage, as its diagram shows it."""

from collections.abc import Sequence
from typing import NamedTuple


class Stage(NamedTuple):
    """One of the outputs that a model's `forward` yields.

    steps   the names of what it does, in order
    skips   the earlier stages whose outputs also reach it. 0 is whatever enters the first stage.
    """

    steps: Sequence[str]
    skips: Sequence[int] = ()


class Outline(NamedTuple):
    """`entry` names the steps that come before the first stage, and give `entry_width` units."""

    stages: Sequence[Stage]
    entry: Sequence[str] = ()
    entry_width: int = 0

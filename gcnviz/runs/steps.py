"""Long work is a generator that yields between short steps, so that it can be paused or dropped."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Steps: TypeAlias = Generator[Any, None, T]


def finish(steps: Steps[T]) -> T:
    """Do all the steps now, and return the result."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value

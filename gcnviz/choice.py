"""Table entries that carry the words for a menu. `Option.describe` reads them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Choice:
    """A plain title, and one line of explanation."""

    title: str
    about: str = ""


@dataclass(frozen=True)
class TitledFunction(Generic[Result]):
    """A choice that is called like the function it holds."""

    title: str
    about: str
    function: Callable[..., Result]

    def __call__(self, *arguments: Any) -> Result:
        return self.function(*arguments)


def plain(text: str) -> str:
    """Text that Markdown will show as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)

"""A check raises `Wrong` or returns its praise, and `check` turns either into a `Verdict`."""

import linecache
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from traceback import walk_tb
from typing import Any, ParamSpec

import torch

from gcnviz.errors import UserError
from gcnviz.nn.device import reproducible
from gcnviz.tracing.isolation import seeded
from gcnviz.users_code import is_users_file

Arguments = ParamSpec("Arguments")
Answer = Callable[..., Any]


@dataclass(frozen=True)
class Verdict:
    """True if the check passed. A notebook shows it as its message."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


class Wrong(Exception):
    """What is wrong with an answer, in words for the student."""


def check(judge: Callable[Arguments, str]) -> Callable[Arguments, Verdict]:
    """Make a check from a function that returns its praise. It never raises, and its random
    numbers are its own, so an answer always gets the same verdict."""

    @wraps(judge)
    def checked(*answers: Arguments.args, **named: Arguments.kwargs) -> Verdict:
        if any(answer is ... for answer in answers):
            return Verdict(False, "Not done yet: put your answer in place of `...`.")
        try:
            with reproducible(), seeded(0, torch.device("cpu")):
                return Verdict(True, f"Right. {judge(*answers, **named)}")
        except Wrong as wrong:
            return Verdict(False, f"Not right. {wrong}")
        except Exception as error:
            return Verdict(False, _in_words(error))

    return checked


def _in_words(error: BaseException) -> str:
    """Describe an exception by the last line of the student's that it passed through."""
    while isinstance(error, UserError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, UserError):
        return f"Not right. {error}"
    what = f"{type(error).__name__}: {error}"
    own = [at for at in walk_tb(error.__traceback__) if is_users_file(at[0].f_code.co_filename)]
    if not own:
        return f"Not right. Using your answer raised {what}"
    frame, number = own[-1]
    name = frame.f_code.co_qualname
    if isinstance(error, NotImplementedError) and not error.args:
        return f"Not done yet: `{name}` is still to be written."
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    return f"Not right. `{name}` raised {what}\nThat was on line {number}: {line}"

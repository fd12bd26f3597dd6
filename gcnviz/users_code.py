"""Telling a user's own code from the libraries', so that its errors can name their place."""

import re
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from gcnviz.errors import UserError

_PACKAGE = Path(__file__).parent
_LIBRARIES = [Path(sysconfig.get_path("stdlib")), _PACKAGE, _PACKAGE.with_name("app")]
# PyTorch Geometric writes a temporary module for each class of layer.
GENERATED = ("_propagate", "_edge_updater")
# torch has no class for this error, and words it anew for each operation and kind of device.
_MIXED_DEVICES = re.compile(
    r"same device|expected device|not been allocated on \w+ device|device type tensor to numpy"
    r"|is on \w+, but expected (it|them) to be on|to be (a )?CUDA( tensor)?, but got"
)


class CodeError(UserError):
    """A user's own code failed, or cannot do what was asked of it."""


class MixedDevicesError(CodeError):
    """It put tensors from two devices into one operation."""


@cache
def is_users_file(file: str) -> bool:
    path = Path(file)
    is_installed = {"site-packages", "dist-packages"} & {*path.parts} or file.startswith("<frozen")
    return not (is_installed or any(map(path.is_relative_to, _LIBRARIES)))


def located(error: BaseException) -> str:
    """'my.py, line 7: NameError: ...', or nothing if the error passed through no user's code.

    The line is the innermost of theirs. Its folder is left out, since a class may read this.
    """
    if isinstance(error, SyntaxError) and error.filename:
        return f"{Path(error.filename).name}, line {error.lineno}: SyntaxError: {error.msg}"
    places = [
        f"{Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_users_file(frame.f_code.co_filename)
        and not frame.f_globals.get("__name__", "").endswith(GENERATED)
        # Dataclasses and named tuples run code that has no file, on behalf of any module.
        and (frame.f_code.co_filename != "<string>" or frame.f_code.co_name != "__init__")
    ]
    return f"{places[-1]}: {_in_words(error)}" if places else ""


@contextmanager
def explained_errors(failure: str, advice: str = "") -> Iterator[None]:
    """Runs a user's code. Its error becomes a CodeError: `failure`, the place, and `advice`."""
    try:
        yield
    except (CodeError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        cause = (located(error) or _in_words(error)).rstrip(".!")
        if isinstance(error, RuntimeError | TypeError) and _MIXED_DEVICES.search(str(error)):
            raise MixedDevicesError(
                f"{failure}, because it mixes tensors from different devices. {cause}. Make each "
                "new tensor on the device of its input, as in torch.arange(len(x), "
                'device=x.device), or keep everything on the CPU with device="cpu".'
            ) from error
        raise CodeError(f"{failure}. {cause}. {advice}".strip()) from error


def _in_words(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error)[:400]}".removesuffix(": ")

"""How numba compiles gcnviz's kernels."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable, **options: Any) -> Any:
    """It releases the GIL. Its machine code is kept on disk, if numba has a folder to write in."""
    try:
        return njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:
        return njit(nogil=True, **options)(function)

"""Choosing a device, and the conditions under which a run's numbers repeat."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from gcnviz.errors import UserError

_thread = threading.local()
# CUDA's libraries say it in a RuntimeError or an AcceleratorError, and torch's allocator by a type.
_OUT_OF_MEMORY = re.compile(r"CUDA (driver )?error: out of memory|CU\w+_STATUS_ALLOC_FAILED")


def choose_device(name: str) -> torch.device:
    """`auto` is the GPU only if it has been seen to work."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() and not _gpu_fault() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        built = "" if torch.version.cuda else " This build of torch has no CUDA support."
        raise UserError(f"No CUDA GPU was found.{built} Set device to cpu or auto.")
    if name == "cuda" and (fault := _gpu_fault()):
        raise UserError(f"{fault} Set device to cpu or auto.")
    return torch.device(name)


def widest_float(device: torch.device) -> torch.dtype:
    """float64 where it is known to exist. Apple's MPS has none."""
    return torch.float64 if device.type in ("cpu", "cuda") else torch.float32


def fallback_note(name: str) -> str:
    """Why this choice of device gives the CPU although there is a GPU, if it does."""
    is_broken = name == "auto" and torch.cuda.is_available() and _gpu_fault()
    return f"{_gpu_fault()} The CPU is used instead." if is_broken else ""


@cache
def _gpu_fault() -> str:
    """torch lists a card that it has no kernels for, and fails only when it computes there."""
    try:
        _try_gpu()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        fault = f"There is a GPU, but torch {torch.__version__} cannot compute on it ({cause})."
        logging.getLogger("gcnviz").warning("%s The device auto means the CPU.", fault)
        return fault
    return ""


def _try_gpu() -> None:
    x = torch.ones(2, 2, device="cuda")
    (x @ x).relu().sum().item()


def _is_out_of_gpu_memory(error: BaseException | None) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))


@contextmanager
def reproducible() -> Iterator[None]:
    """Compute on one thread with denormals flushed, then put the caller's settings back.

    Sums on the CPU then have one order wherever a run is computed, and the tiny numbers of a
    vanishing signal do not slow every product down. Entering it again costs nothing.
    """
    if getattr(_thread, "reproducible", False):
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    _thread.reproducible = True
    try:
        yield
    except Exception as error:
        # In a user's module, the error has been given its place by now, and is only the cause.
        if not any(map(_is_out_of_gpu_memory, (error, error.__cause__))):
            raise
        raise UserError(
            "The GPU ran out of memory. Set device to cpu, or reduce the width or the depth."
        ) from error
    finally:
        _thread.reproducible = False
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)

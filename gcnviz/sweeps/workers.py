"""Where a batch's runs are computed: in this process, or in the one pool on all cores.

Nothing here imports torch, so a new worker lowers its priority before the slow imports begin.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

import loky
import psutil
from loky.process_executor import BrokenProcessPool, ShutdownExecutorError

from gcnviz.cache import DERIVED, MB

if TYPE_CHECKING:
    from gcnviz.experiment import Experiment
    from gcnviz.sweeps.result import Result

WORKER_CACHE = 256 * MB
WORKER_MEMORY = 400 * MB + WORKER_CACHE
# Windows cannot wait for more than 60 processes.
_MOST_WORKERS = 60 if sys.platform == "win32" else 256
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
}


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many runs can be computed at once."""

    def submit(self, experiment: "Experiment", memory: float) -> "Future[Result] | None":
        """Start or queue a run. None if its `memory`, in bytes, cannot be spared just now."""


def _attempt(experiment: "Experiment") -> "Result":
    from gcnviz.sweeps.result import attempt

    return attempt(experiment)


def _available_memory() -> int:
    from gcnviz.nn.cost import available_memory

    return available_memory()


class InProcess:
    """One run at a time, on a thread. It has no start-up cost, so it suits small batches."""

    count = 1

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "gcnviz-batch")

    def submit(self, experiment: "Experiment", memory: float) -> "Future[Result]":
        return self._thread.submit(_attempt, experiment)


class Pool:
    """Long-lived worker processes. They start on first use, and again after one is killed."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count
        self._executor: loky.ProcessPoolExecutor | None = None
        self._reserved: dict[Future, float] = {}
        self._budget = 0.0
        self._lock = threading.Lock()

    @cached_property
    def count(self) -> int:
        """One for each core, unless idle workers would then hold over half of the free memory."""
        affordable = _available_memory() // 2 // WORKER_MEMORY
        return self._count or max(1, min(loky.cpu_count(), affordable, _MOST_WORKERS))

    def submit(self, experiment: "Experiment", memory: float) -> "Future[Result] | None":
        with self._lock:
            self._reserved = {f: size for f, size in self._reserved.items() if not f.done()}
            if not self._reserved:
                starting = 0 if self._executor else self.count * WORKER_MEMORY
                self._budget = _available_memory() - starting
            elif sum(self._reserved.values()) + memory > self._budget:
                return None
            future = self._submit(_attempt, experiment)
            self._reserved[future] = memory
            return future

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Queue other work than a run."""
        with self._lock:
            return self._submit(function, *arguments)

    def warm(self) -> None:
        """Start the workers, without waiting for their imports."""
        self.call(int)

    def stop(self) -> None:
        """End the workers, even in the middle of a run."""
        with self._lock:
            if self._executor is not None:
                self._executor.shutdown(kill_workers=True)
            self._executor, self._reserved = None, {}

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        if self._executor is not None:
            with suppress(BrokenProcessPool, ShutdownExecutorError):
                return self._executor.submit(function, *arguments)
        self._executor = loky.ProcessPoolExecutor(
            self.count, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        return self._executor.submit(function, *arguments)


POOL = Pool()


def _start_worker(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and only the parent should answer it in words.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    DERIVED.limit = WORKER_CACHE
    import_module("gcnviz.sweeps.result")


def _exit_with(parent: int) -> None:
    """A killed parent tells its workers nothing, so they watch it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)

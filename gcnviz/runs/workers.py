"""Where a batch's runs are computed: in this process, or in the one pool on all cores.

Nothing here imports torch until it is needed, so the workers can start before this process has it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import loky

from gcnviz.runs.task_queue import Task, Turns
from gcnviz.runs.worker_process import WORKER_MEMORY, Process, Worker
from gcnviz.serving.steps import Steps

if TYPE_CHECKING:
    from gcnviz.experiment import Experiment
    from gcnviz.runs.result import Result


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many runs can be computed at once."""

    def submit(self, experiment: "Experiment", memory: float) -> "Future[Result] | None":
        """Start or queue a run that takes `memory` bytes, or give None to be asked again later."""


class InProcess:
    """One run at a time, on a thread. It has no start-up cost, so it suits small batches."""

    count = 1

    def __init__(self) -> None:
        self._turns = Turns([Worker()], _available_memory)

    def submit(self, experiment: "Experiment", memory: float) -> "Future[Result]":
        return self._turns.add(Task(_attempting, (experiment,), memory))


class Pool:
    """Long-lived worker processes. They start on first use, and again after one is killed.

    Runs on a GPU all go to one of them, so that there is only one more CUDA context.
    """

    def __init__(self, count: int | None = None) -> None:
        self._count = count
        self._turns: Turns | None = None
        self._lock = threading.Lock()

    @cached_property
    def count(self) -> int:
        """One for each core, unless idle workers would then hold over half of the free memory."""
        return self._count or max(
            1, min(loky.cpu_count(), _available_memory() // 2 // WORKER_MEMORY)
        )

    def submit(self, experiment: "Experiment", memory: float) -> "Future[Result]":
        return self.start(_attempting, experiment, memory)

    def start(
        self, steps: Callable[["Experiment"], Steps], experiment: "Experiment", memory: float
    ) -> Future:
        """Queue any work on one experiment. The Future's value is what its `steps` return."""
        settled = _with_its_device(experiment)
        task = Task(steps, (settled,), memory, needs_gpu=settled["device"] != "cpu")
        return self._started().add(task)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Queue other work than a run, for the CPU. It is one turn, however long it takes."""
        return self._started().add(Task(_calling, (function, *arguments)))

    def warm(self) -> None:
        """Start the workers, without waiting for their imports."""
        self._started()

    def stop(self) -> None:
        """End the workers, even in the middle of a run."""
        with self._lock:
            if self._turns is not None:
                self._turns.stop()
            self._turns = None

    def _started(self) -> Turns:
        with self._lock:
            if self._turns is None:
                workers = [Process(see_gpu=number == 0) for number in range(self.count)]
                self._turns = Turns(workers, self._memory_for_runs)
                for worker in workers:
                    worker.start()
            return self._turns

    def _memory_for_runs(self) -> float:
        """It errs low, since workers that have started have already taken some of their share."""
        return _available_memory() - self.count * WORKER_MEMORY


POOL = Pool()


def _attempting(experiment: "Experiment") -> "Steps[Result]":
    from gcnviz.runs.result import attempting

    return attempting(experiment)


def _calling(function: Callable[..., Any], *arguments: Any) -> Steps:
    yield from ()
    return function(*arguments)


def _available_memory() -> int:
    from gcnviz.runs.cost import available_memory

    return available_memory()


def _with_its_device(experiment: "Experiment") -> "Experiment":
    """This process decides what auto means, since its archive files the result under that."""
    from gcnviz.nn.device import choose_device

    is_open = experiment["device"] == "auto"
    return experiment.change(device=choose_device("auto").type) if is_open else experiment

"""A Dask cluster as a batch's workers. It needs the extra gcnviz[cluster]."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, cast

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.runs.origin import Origin, here, source_version
from gcnviz.runs.result import Result
from gcnviz.serving.accounts import Owner
from gcnviz.serving.memory import Need
from gcnviz.serving.steps import finish

RECOUNT_SECONDS = 5


class Cluster:
    """A connection to the scheduler at `address`. Close it, or use it in a `with` block."""

    def __init__(self, address: str, timeout: float = 10) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UserError(
                'A cluster needs the extra gcnviz[cluster]. In the clone: pip install ".[cluster]"'
            ) from error
        try:
            self._client = Client(address, timeout=timeout, set_as_default=False)
        except (OSError, RuntimeError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, and "
                "give the address that it prints, such as tcp://127.0.0.1:8786."
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=timeout)
        except TimeoutError as error:
            self.close()
            raise UserError(
                f"The scheduler has no workers. Start some with: dask worker {address}"
            ) from error
        self._count, self._counted = 1, -float("inf")
        self._origins: dict[str, list[Origin]] = {}

    @property
    def count(self) -> int:
        """Workers may join or leave while a batch runs."""
        if time.monotonic() - self._counted > RECOUNT_SECONDS and self._connected:
            with suppress(OSError):
                self._count = max(1, sum(self._client.nthreads().values()))
            self._counted = time.monotonic()
        return self._count

    def origins(self, device: str) -> list[Origin]:
        """Those of its workers. One that cannot say has no finished runs to reuse."""
        if device not in self._origins:
            self._origins[device] = []
            with suppress(OSError):
                run = partial(self._client.run, on_error="ignore")
                said = run(_origin_if_same, source_version(), device) if self._connected else {}
                self._origins[device] = sorted(filter(None, set(said.values())))
        return self._origins[device]

    def submit(self, experiment: Experiment, need: Need, owner: Owner, steps: Callable) -> Future:
        """A user's Graph travels inside the experiment. Each worker minds its own memory."""
        if not self._connected:
            refused: Future[Result] = Future()
            refused.set_result(Result(error="The connection to the Dask scheduler was lost."))
            return refused
        future = self._client.submit(
            _finish_if_same, source_version(), steps, experiment, pure=False
        )
        return cast("Future[Result]", future)  # Dask's has the same methods.

    @property
    def _connected(self) -> bool:
        return bool(self._client.status == "running")

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()


def _origin_if_same(version: str, device: str) -> Origin | None:
    return here(device) if version == source_version() else None


def _finish_if_same(version: str, steps: Callable, experiment: Experiment) -> Result:
    if version != source_version():
        return Result(error="A Dask worker has another version of gcnviz. Install the same one.")
    return finish(steps(experiment))

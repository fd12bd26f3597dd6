"""Loading torch while the browser is still opening."""

import gc
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from scheduling import SCHEDULER

from gcnviz.cache import BUDGET
from gcnviz.runs.workers import POOL

# Idle BLAS threads would spin for a tenth of a second after each product, on the browser's core.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

IMPORTED = threading.Event()


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
    POOL.stop()


def _warm_up() -> None:
    try:
        playback = import_module("playback")
        import_module("screens")
        available = import_module("gcnviz.runs.cost").available_memory()
        SCHEDULER.memory, BUDGET.limit = available // 2, min(BUDGET.limit, available // 4)
    finally:
        IMPORTED.set()
    gc.freeze()  # Full collections need not walk the libraries' objects again and again.
    playback.prepare_first_screen()

"""Finished runs on disk, one small JSON file each, so that a killed sweep resumes.

The archive only saves time. A file that cannot be read or written means that a run is repeated.
"""

import base64
import hashlib
import json
import os
import secrets
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path

import numpy as np
import torch

from gcnviz.cache import MB, cache_folder
from gcnviz.experiment import Experiment
from gcnviz.nn.device import choose_device
from gcnviz.runs.result import Result

MAX_BYTES = 128 * MB
TRIM_EVERY = 500
# Every other source file may affect a run's numbers.
_ONLY_SHOWS_RESULTS = (
    *("app", "arithmetic", "cli", "drawing", "exports", "figures", "inspection", "lessons"),
    *("player", "publishing", "serving", "views"),
)
_writes = count()


@cache
def source_version(left_out: tuple[str, ...] = _ONLY_SHOWS_RESULTS) -> str:
    """A hash of the source, by default of that which affects a run's numbers."""
    package, content = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.txt")], key=Path.as_posix):
        if path.relative_to(package).parts[0] not in left_out:
            content.update(path.read_text(encoding="utf-8").encode())
    return content.hexdigest()[:20]


@cache
def code_version() -> str:
    """The source, and the libraries that compute or draw at random."""
    libraries = map(version, ("numpy", "scipy", "numba", "networkx", "scikit-learn"))
    return repr([source_version(), torch.__version__, *libraries])


def key(experiment: Experiment) -> str:
    """Equal for runs that give the same numbers.

    It covers the graph's content without loading it: a user's graph is named by its digest, a
    downloaded one is pinned by its checksums, and a generated one by its source and options.
    """
    auto = choose_device("auto").type if experiment["device"] == "auto" else ""
    return hashlib.sha256((code_version() + auto + experiment.digest).encode()).hexdigest()[:32]


def recall(experiment: Experiment) -> Result | None:
    try:
        values = json.loads(read(key(experiment)))
        points = np.frombuffer(base64.b64decode(values["thumbnail"]), "<f4").reshape(-1, 2)
        return Result(**{**values, "thumbnail": points})
    except (KeyError, OSError, TypeError, ValueError):
        return None


def keep(experiment: Experiment, result: Result) -> None:
    """Errors are not kept, since the next try may have the memory or the files that it needs.

    Nor are the runs of a user's own rule or model, which may depend on anything.
    """
    if experiment.own_code or result.error or result.thumbnail is None:
        return
    points = base64.b64encode(result.thumbnail.astype("<f4").tobytes()).decode()
    write(key(experiment), json.dumps({**vars(result), "thumbnail": points}))


def read(name: str) -> str:
    path = _folder() / f"{name}.json"
    text = path.read_text(encoding="utf-8")
    with suppress(OSError):
        path.touch()
    return text


def write(name: str, text: str) -> None:
    partial = _folder() / f"{secrets.token_hex(8)}.partial"
    with suppress(OSError):
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(text, encoding="utf-8")
            partial.replace(partial.with_name(f"{name}.json"))
        finally:
            partial.unlink(missing_ok=True)
        if next(_writes) % TRIM_EVERY == 0:
            trim(MAX_BYTES)


def trim(limit: int) -> None:
    """Delete the least recently used runs until the rest fit in `limit` bytes."""
    files = [(entry.stat(), entry.path) for entry in os.scandir(_folder())]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        total += status.st_size
        if total > limit:
            Path(path).unlink(missing_ok=True)


def _folder() -> Path:
    return cache_folder() / "runs"

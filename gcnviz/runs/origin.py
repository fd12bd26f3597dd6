"""What a run's numbers depend on besides its experiment: the code, and where that ran."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import torch

from gcnviz.nn.device import choose_device

# Every other source file may affect a run's numbers.
_ONLY_SHOWS_RESULTS = (
    *("app", "arithmetic", "cli", "drawing", "exports", "figures", "inspection", "lessons"),
    *("player", "publishing", "serving", "views"),
)


class Origin(NamedTuple):
    """`versions` is a process's `code_version`, and `device` is "cpu" or "cuda"."""

    versions: str
    device: str


def here(device: str) -> Origin:
    """The origin of a run that this process would compute with this setting."""
    return Origin(code_version(), choose_device(device).type if device == "auto" else device)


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
    """The source, the libraries that compute or draw at random, and the kind of processor."""
    libraries = map(version, ("numpy", "scipy", "numba", "networkx", "scikit-learn"))
    processor = platform.machine(), torch.backends.cpu.get_cpu_capability()
    return repr([source_version(), str(torch.__version__), *libraries, *processor])


code_version()  # Now, since the files may be edited or upgraded while this process runs.

"""Watch a graph convolutional network learn, filter and over-smooth."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `import gcnviz` does not wait for torch.
_HOMES = {
    "Experiment": "experiment",
    "Graph": "graph",
    "Run": "api",
    "UserError": "errors",
    "diagnose": "inspection.diagnosing",
    "inspect": "inspection.report",
    "load": "data.files",
    "load_plugin": "experiment.plugins",
    "sweep": "api",
    "train": "api",
    "tsne": "analysis.tsne",
    "watch": "inspection.watching",
}
__all__ = sorted([*_HOMES, "figures"])


def __getattr__(name: str) -> Any:
    if name == "figures":
        return import_module("gcnviz.figures")
    if name in _HOMES:
        return getattr(import_module(f"gcnviz.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'gcnviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

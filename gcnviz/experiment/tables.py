"""The tables of nn/ that settings choose from, without the seconds that it takes to import torch.

The names that come with gcnviz are listed here too, so a flag can be checked at once. A test keeps
the two lists equal. Reading an entry imports the real table, which from then on has the last word.
"""

import sys
from collections.abc import Iterator, MutableMapping
from importlib import import_module
from typing import Any


class Table(MutableMapping[str, Any]):
    """Stands for the mapping `name` in a module of gcnviz.nn, which starts with `built_in`."""

    def __init__(self, module: str, name: str, built_in: str) -> None:
        self.module, self.name, self.built_in = f"gcnviz.nn.{module}", name, built_in.split()

    @property
    def is_loaded(self) -> bool:
        """Until it is, nobody can have added to it."""
        return hasattr(sys.modules.get(self.module), self.name)

    @property
    def entries(self) -> MutableMapping[str, Any]:
        module = sys.modules[self.module] if self.is_loaded else import_module(self.module)
        return getattr(module, self.name)

    def __contains__(self, name: object) -> bool:
        return name in (self.entries if self.is_loaded else self.built_in)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries if self.is_loaded else self.built_in)

    def __len__(self) -> int:
        return len(self.entries if self.is_loaded else self.built_in)

    def __getitem__(self, name: str) -> Any:
        return self.entries[name]

    def __setitem__(self, name: str, entry: Any) -> None:
        self.entries[name] = entry

    def __delitem__(self, name: str) -> None:
        del self.entries[name]


_RULES = """
    renormalized random-walk symmetric single-parameter first-order chebyshev sum mlp polynomial
    spectral degree-power sage gin gat
"""
_MODELS = "gcn residual pairnorm dropedge jknet gcnii sgc appnp gpr label-propagation"

RULES = Table("rules", "RULES", _RULES)
BUILT_IN_RULES = Table("rules", "BUILT_IN_RULES", _RULES)
MODELS = Table("models", "MODELS", _MODELS)
BUILT_IN_MODELS = Table("models", "BUILT_IN_MODELS", _MODELS)
NORMS = Table("parts", "NORMS", "none batch layer pair")
SKIPS = Table("parts", "SKIPS", "none residual initial")
INITS = Table("model", "INITS", "glorot he identity uniform")
ACTIVATIONS = Table("activations", "ACTIVATIONS", "relu tanh elu linear")
METRICS = Table("metrics", "METRICS", "accuracy balanced-accuracy roc-auc")

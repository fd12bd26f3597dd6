"""The tables of nn/ that settings choose from, without the seconds that it takes to import torch.

Until a table's module is imported, its names are read from its source, so flags are checked fast.
"""

import ast
import sys
from collections.abc import Iterator, MutableMapping
from functools import cached_property
from importlib import import_module
from importlib.resources import files
from typing import Any


class Table(MutableMapping[str, Any]):
    """Stands for the dict `name` in a module of gcnviz.nn."""

    def __init__(self, module: str, name: str) -> None:
        self.file, self.module, self.name = f"{module}.py", f"gcnviz.nn.{module}", name

    @property
    def is_loaded(self) -> bool:
        """Until it is, nobody can have added to it."""
        return hasattr(sys.modules.get(self.module), self.name)

    @property
    def entries(self) -> dict[str, Any]:
        module = sys.modules[self.module] if self.is_loaded else import_module(self.module)
        return getattr(module, self.name)

    @property
    def built_in(self) -> dict[str, Any]:
        """The rules or the models as they were before anybody added to them."""
        return getattr(import_module(self.module), f"BUILT_IN_{self.name}")

    @cached_property
    def written_names(self) -> list[str]:
        """The keys in `NAME: ... = {...}`, and in any `NAME["key"]`."""
        keys: list[Any] = []
        for node in ast.walk(ast.parse((files("gcnviz.nn") / self.file).read_bytes())):
            match node:
                case ast.AnnAssign(ast.Name(self.name), value=ast.Dict() as table):
                    keys += table.keys
                case ast.Subscript(ast.Name(self.name), ast.Constant()):
                    keys.append(node.slice)
        return list(dict.fromkeys(map(ast.literal_eval, keys)))

    def may_have_title(self, text: str) -> bool:
        """False only if no entry can have this lower-case title, so a typo is refused fast."""
        sources = (file for file in files("gcnviz.nn").iterdir() if file.name.endswith(".py"))
        return self.is_loaded or any(f'"{text}"' in s.read_text("utf-8").lower() for s in sources)

    def __contains__(self, name: object) -> bool:
        return name in (self.entries if self.is_loaded else self.written_names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries if self.is_loaded else self.written_names)

    def __len__(self) -> int:
        return len([*iter(self)])

    def __getitem__(self, name: str) -> Any:
        return self.entries[name]

    def __setitem__(self, name: str, entry: Any) -> None:
        self.entries[name] = entry

    def __delitem__(self, name: str) -> None:
        del self.entries[name]


class _Models(Table):
    def __getitem__(self, name: str) -> Any:
        """A user's function in the table becomes a Model when it is first read."""
        if not hasattr(model := self.entries[name], "is_opaque"):
            from gcnviz.tracing.own_model import model_for

            model = self.entries[name] = model_for(model)
        return model


RULES = Table("rules", "RULES")
MODELS = _Models("models", "MODELS")
NORMS = Table("parts", "NORMS")
SKIPS = Table("parts", "SKIPS")
INITS = Table("model", "INITS")
ACTIVATIONS = Table("activations", "ACTIVATIONS")
METRICS = Table("metrics", "METRICS")

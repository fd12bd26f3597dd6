"""A plugin: a Python file whose models and rules join the tables, and are replaced when it changes.

Only a command line or a program names such a file. A link, an upload or an experiment file can
only choose among the names that are in the tables already.
"""

import inspect
import linecache
import re
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path
from traceback import walk_tb
from types import ModuleType
from typing import Any, NoReturn

from gcnviz.errors import UserError
from gcnviz.experiment.definitions import TABLES
from gcnviz.experiment.experiment import Experiment
from gcnviz.experiment.migration import OLD_MODELS
from gcnviz.nn.model import Model
from gcnviz.nn.rules import Rule
from gcnviz.tracing.own_model import model_for
from gcnviz.users_code import GENERATED, CodeError, explained_errors, is_users_file, located

Entries = dict[tuple[str, str], Any]
"""By the setting, which is "rule" or "model", and the name."""

_ARGUMENTS = ["features", "classes", "depth"]
_loading = threading.RLock()


class Plugin:
    """While the file has an `error`, its names stay in the tables, and a run of one gives that."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().resolve()
        if not self.path.is_file():
            raise UserError(f"There is no file {path}.")
        self.entries: Entries = {}
        self.error, self.version = "", 0
        self.helpers: dict[str, Path] = {}
        self._contents: dict[Path, bytes | None] = {}

    def names(self, setting: str) -> list[str]:
        return [name for kind, name in self.entries if kind == setting]

    def refresh(self) -> None:
        """Load it again if it, or a module beside it that it imports, has changed."""
        with _loading:
            if any(_content(file) != old for file, old in self._contents.items()):
                self.load()

    def load(self) -> None:
        with _loading:
            before = _entries()
            replaced = {key: TABLES[key[0]].built_in.get(key[1]) for key in self.entries}
            _put({key: entry for key, entry in replaced.items() if entry})
            try:
                entries = self._run()
            except CodeError as error:
                broken = {key: _failing(value, error) for key, value in self.entries.items()}
                _put(dict.fromkeys(_entries()) | before | broken)
                self.error = str(error)
            else:
                _put(replaced | entries)
                self.entries, self.error = entries, ""
            self.version += 1

    def _run(self) -> Entries:
        """Each version is a new module, since PyTorch Geometric keeps code by modules' names."""
        module = ModuleType(f"gcnviz_plugin_{secrets.token_hex(4)}")
        module.__file__, sys.modules[module.__name__] = str(self.path), module
        self._forget_helpers()
        self._contents = {file: _content(file) for file in (self.path, *self.helpers.values())}
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        before, imported = _entries(), set(sys.modules)
        writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # It could go stale.
        try:
            with explained_errors("The plugin could not be loaded"):
                exec(compile(self.path.read_bytes(), str(self.path), "exec"), vars(module))
        except CodeError as error:
            self._watch_source_of(error.__cause__)
            raise
        finally:
            sys.dont_write_bytecode = writes
            self._note_helpers(set(sys.modules) - imported)
        added = {key: value for key, value in _entries().items() if before.get(key) is not value}
        return self._checked(added, module)

    def _checked(self, added: Entries, module: ModuleType) -> Entries:
        """What the file put in the tables, and what it only defined, under names for a link."""
        _put({key: None for key in added if key[1] != _spelled(key[1])})
        listed = [getattr(value, "make", value) for value in added.values()]
        defined = {key: value for key, value in _defined(module) if value not in listed}
        entries = {}
        for (setting, name), value in defined.items():  # Only an entry in a table replaces one.
            reserved = OLD_MODELS if setting == "model" else ()
            is_taken = _spelled(name) in (*TABLES[setting].built_in, *reserved)
            entries[setting, _spelled(f"my-{name}" if is_taken else name)] = value
        entries |= {(setting, _spelled(name)): value for (setting, name), value in added.items()}
        if not entries:
            raise CodeError(
                f"{self.path.name} defines no model and no rule. A model is a function "
                "build(features, classes, depth) that returns a torch module."
            )
        for (setting, name), value in entries.items():
            if setting == "rule" and not isinstance(value, Rule):
                raise CodeError(f"In {self.path.name}, the rule {name!r} is not a Rule.")
        # A copy has an identity of its own, even if the file only gave another rule a new name.
        return {key: copy(value) for key, value in entries.items()}

    def _note_helpers(self, imported: set[str]) -> None:
        for name in imported:
            file = vars(sys.modules[name]).get("__file__") if name in sys.modules else None
            if file and is_users_file(file) and Path(file).is_relative_to(self.path.parent):
                self.helpers[name] = Path(file)
                self._contents.setdefault(Path(file), _content(Path(file)))

    def _watch_source_of(self, error: BaseException | None) -> None:
        """A module that fails is never imported, and mending it must still count as a change."""
        frames = walk_tb(error.__traceback__ if error else None)
        passed = (frame.f_code.co_filename for frame, _ in frames)
        for file in [*passed, getattr(error, "filename", None)]:
            if isinstance(file, str) and file.endswith(".py") and is_users_file(file):
                self._contents.setdefault(Path(file), _content(Path(file)))

    def _forget_helpers(self) -> None:
        made_for = tuple(f"{name}_" for name in self.helpers)
        for name in list(sys.modules):
            if name in self.helpers or (name.startswith(made_for) and name.endswith(GENERATED)):
                del sys.modules[name]
        linecache.checkcache()


PLUGINS: dict[Path, Plugin] = {}


def plugin_at(path: str | Path) -> Plugin:
    """The plugin of this file, freshly loaded. It may have an `error`."""
    plugin = Plugin(path)
    plugin = PLUGINS.setdefault(plugin.path, plugin)
    plugin.load()
    return plugin


def load_plugin(path: str | Path) -> None:
    """Run a Python file, so that an Experiment can name its models and rules."""
    if error := plugin_at(path).error:
        raise CodeError(error)


def refresh() -> None:
    for plugin in PLUGINS.values():
        plugin.refresh()


def versions() -> tuple[int, ...]:
    """It changes whenever a plugin is loaded, so it belongs in the key of whatever names one."""
    return tuple(plugin.version for plugin in PLUGINS.values())


def plugins_of(experiment: Experiment) -> list[Plugin]:
    """Those that define its rule or its model."""
    keys = {(setting, experiment[setting]) for setting in TABLES if experiment.applies(setting)}
    return [plugin for plugin in PLUGINS.values() if keys & plugin.entries.keys()]


def fault_in_plugin(error: BaseException) -> str:
    """Its place and its words if it passed through a plugin. Other errors are not for viewers."""
    files = {str(plugin.path) for plugin in PLUGINS.values()}
    files |= {str(file) for plugin in PLUGINS.values() for file in plugin.helpers.values()}
    passed = {frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)}
    return located(error) if files & passed else ""


def _defined(module: ModuleType) -> Iterator[tuple[tuple[str, str], Any]]:
    """Its public rules and Models, and whatever can be called as `build` is."""
    built_in = [entry for table in TABLES.values() for entry in table.built_in.values()]
    for name, value in vars(module).items():
        if name.startswith("_") or any(value is entry for entry in built_in):
            continue
        if isinstance(value, Rule):
            yield ("rule", name), value
        elif isinstance(value, type) and issubclass(value, Model):
            if value.__module__ == module.__name__:
                yield ("model", name), value
        elif callable(value) and _builds(name, value):
            yield ("model", name), value


def _builds(name: str, function: Any) -> bool:
    with suppress(TypeError, ValueError):
        signature = inspect.signature(function)
        signature.bind(*_ARGUMENTS)
        is_named = name == "build" or name.startswith("build_")
        return is_named or list(signature.parameters)[:3] == _ARGUMENTS
    return False


def _failing(entry: Any, error: CodeError) -> Any:
    message = str(error)

    def fail(*_: Any) -> NoReturn:
        raise CodeError(message)

    if isinstance(entry, Rule):
        return replace(entry, line=None, filter=None, matrix=fail)
    model = model_for(entry)
    return type(model.__name__, (model,), {"build": fail, "title": model.title})


def _spelled(name: str) -> str:
    """Links, pins and sweeps read names in lower case, and part them at punctuation."""
    return re.sub(r"[^\w.+-]+", "-", name.lower())


def _entries() -> Entries:
    return {(kind, name): entry for kind in TABLES for name, entry in TABLES[kind].items()}


def _put(entries: Entries) -> None:
    """None removes an entry."""
    for (setting, name), value in entries.items():
        if value is None:
            TABLES[setting].pop(name, None)
        else:
            TABLES[setting][name] = value


def _content(file: Path) -> bytes | None:
    with suppress(OSError):
        return file.read_bytes()
    return None

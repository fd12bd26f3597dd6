"""What the name of a rule or a model stands for, in a form that can go to another process.

A user can add to RULES and MODELS, replace an entry, or give a function as the model. A name then
no longer says what is computed, so the definition enters the experiment's digest and travels with
it to the workers.
"""

import hashlib
import pickle
import secrets
import sys
import threading
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import count
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from gcnviz.experiment.migration import OLD_MODELS
from gcnviz.experiment.tables import MODELS, RULES, Table
from gcnviz.users_code import is_users_file

TABLES: Mapping[str, Table] = {"rule": RULES, "model": MODELS}
_tokens: WeakKeyDictionary[Any, bytes] = WeakKeyDictionary()
_pickling = threading.Lock()
_UNPICKLABLE = (pickle.PicklingError, RuntimeError, TypeError)


@dataclass(frozen=True)
class Definition:
    """`setting` is "rule" or "model". The `digest` is empty for one that is built in."""

    setting: str
    name: str
    value: Any
    digest: str = ""

    def __reduce__(self) -> tuple:
        content, modules = _pickled(self.value) if self.digest else (None, ())
        return _restored, (self.setting, self.name, content, self.digest, modules)

    def with_new_digest(self) -> "Definition":
        return replace(self, digest=secrets.token_hex(10)) if _is_opaque(self.value) else self

    @property
    def can_travel(self) -> bool:
        """False if it holds something that belongs to this process, such as an open file."""
        with suppress(*_UNPICKLABLE):
            return bool(self.__reduce__())
        return False


def look_up(setting: str, name: str) -> Definition:
    """A user's own gets another digest when it is replaced, or a variable that it reads changes.

    A torch module's classes change as they are used, so there only a replacement counts.
    """
    value = TABLES[setting][name]
    if value is TABLES[setting].built_in.get(name):
        return Definition(setting, name, value)
    content = hashlib.sha256(_tokens.setdefault(value, secrets.token_bytes(16)))
    if not _is_opaque(value):
        with suppress(*_UNPICKLABLE):  # It can still be trained in this process.
            content.update(_pickled(value)[0])
    return Definition(setting, name, value, content.hexdigest()[:20])


def define(build: Any, taken: Collection[str] = ()) -> Definition:
    """A new identity for a user's function, under its own name unless another model has that."""
    from gcnviz.tracing.own_model import model_for

    model = model_for(build)
    names = (model.__name__.lower() + (f"-{n}" if n > 1 else "") for n in count(1))
    name = next(name for name in names if name not in {*MODELS, *OLD_MODELS, *taken})
    return Definition("model", name, model, secrets.token_hex(10))


def _is_opaque(value: Any) -> bool:
    return getattr(value, "is_opaque", False)


def _restored(
    setting: str, name: str, content: bytes | None, digest: str, modules: Collection[str]
) -> Definition:
    value = TABLES[setting].built_in[name] if content is None else pickle.loads(content)
    for module in modules:  # PyTorch Geometric looks up the module of each class of layer.
        sys.modules.setdefault(module, ModuleType(module))
    return Definition(setting, name, value, digest)


def _pickled(value: Any) -> tuple[bytes, list[str]]:
    """With the user's code itself, and the names of the modules that its classes come from.

    A worker that imported their files might hold an older version.
    """
    with _pickling, ExitStack() as registered:
        pickler = _ByValue(file := BytesIO(), registered)
        pickler.dump(value)
        return file.getvalue(), sorted(pickler.homes)


class _ByValue(cloudpickle.Pickler):
    """Has cloudpickle copy each module of the user's as it is met, in place of naming it."""

    def __init__(self, file: BytesIO, registered: ExitStack) -> None:
        super().__init__(file)
        self.registered = registered
        self.homes: set[str] = set()

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType | ModuleType):
            module = part if isinstance(part, ModuleType) else sys.modules.get(part.__module__)
            if module and (file := vars(module).get("__file__")) and is_users_file(file):
                self._register(module)
            if isinstance(part, type) and (module is None or self._is_registered(module)):
                self.homes.add(part.__module__)
        return super().reducer_override(part)

    def _register(self, module: ModuleType) -> None:
        if module.__name__ in sys.modules and not self._is_registered(module):
            cloudpickle.register_pickle_by_value(module)
            self.registered.callback(cloudpickle.unregister_pickle_by_value, module)

    @staticmethod
    def _is_registered(module: ModuleType) -> bool:
        return module.__name__ in cloudpickle.list_registry_pickle_by_value()

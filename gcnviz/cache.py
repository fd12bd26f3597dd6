"""Caches that share one budget of bytes, and the folder for what is kept on disk."""

import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from itertools import count
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar
from weakref import WeakSet, WeakValueDictionary

from platformdirs import user_cache_dir

MB = 2**20
P = ParamSpec("P")
T = TypeVar("T")


def cache_folder() -> Path:
    """Where downloads and finished sweep runs go: GCNVIZ_CACHE, or the user's cache folder."""
    try:
        return Path(os.environ.get("GCNVIZ_CACHE") or user_cache_dir("gcnviz"))
    except RuntimeError:  # An account with no home folder keeps nothing, as with a read-only one.
        return Path(os.devnull, "gcnviz")


def weigh(value: Any) -> int:
    """Bytes held by arrays, sparse matrices, and containers or records of them."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if isinstance(value, dict):
        return weigh(list(value.values()))
    if isinstance(value, list | tuple):
        return sys.getsizeof(value) + sum(map(weigh, value))
    if hasattr(value, "__dict__") and not callable(value):
        return weigh(vars(value))
    return sys.getsizeof(value)


class Budget:
    """The bytes that some caches may hold together. What was used longest ago goes first."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.caches: WeakSet[Cache] = WeakSet()
        self.lock = threading.RLock()
        self.clock = count()

    @property
    def weight(self) -> int:
        with self.lock:
            return sum(cache.weight for cache in self.caches)


BUDGET = Budget(1024 * MB)


class _Entry(NamedTuple):
    value: Any
    weight: int
    used: int


class Cache:
    """Values that can be made again. A `limit`, in bytes, bounds it within the shared budget.

    The newest value always stays, so one that is over the limit is not made again at every use.

    >>> cache = Cache()
    >>> cache.obtain("answer", lambda: 6 * 7), cache.get("answer"), cache.get("question")
    (42, 42, None)
    """

    def __init__(self, limit: float = inf, budget: Budget = BUDGET) -> None:
        self.limit, self.budget = limit, budget
        self.weight = 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._makers: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._lock = budget.lock
        with self._lock:
            budget.caches.add(self)

    def get(self, key: Hashable) -> Any:
        """The value under `key`, or None."""
        with self._lock:
            if (entry := self._entries.pop(key, None)) is None:
                return None
            self._entries[key] = _Entry(entry.value, entry.weight, next(self.budget.clock))
            return entry.value

    def put(self, key: Hashable, value: Any) -> None:
        weight, budget = weigh(value) + 1024, self.budget  # The key and the bookkeeping weigh too.
        with self._lock:
            if key in self._entries:
                self._drop(key)
            self._entries[key] = _Entry(value, weight, next(budget.clock))
            self.weight += weight
            while self.weight > self.limit and len(self._entries) > 1:
                self._drop(next(iter(self._entries)))
            while budget.weight > budget.limit:
                oldest = min(budget.caches, key=lambda cache: cache._idle_since())
                if oldest._idle_since() == inf:
                    return
                oldest._drop(next(iter(oldest._entries)))

    def forget(self, owner: Hashable) -> None:
        """Drop each value whose key is `owner`, or is a tuple that starts with it."""
        with self._lock:
            for key in list(self._entries):
                if (key[0] if isinstance(key, tuple) else key) == owner:
                    self._drop(key)

    def _idle_since(self) -> float:
        """When the value that it would give up was last used, or inf if it gives up none."""
        return next(iter(self._entries.values())).used if len(self._entries) > 1 else inf

    def _drop(self, key: Hashable) -> None:
        self.weight -= self._entries.pop(key).weight

    def obtain(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value under `key`. Of many threads that miss it, one makes it and the rest wait."""
        with self._lock:
            maker = self._makers.setdefault(key, threading.RLock())
        with maker:
            value = self.get(key)
            if value is None:
                value = make()
                self.put(key, value)
            return value


DERIVED = Cache()


def memoize(function: Callable[P, T]) -> Callable[P, T]:
    """Keep results in the shared cache.

    A Graph argument counts by its digest, so a result must not hold the graph's name or notes.
    """

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        key = [getattr(arg, "digest", arg) for arg in (*args, *kwargs.values())]
        return DERIVED.obtain((function, *key, *kwargs), lambda: function(*args, **kwargs))

    return cached

"""Caches bounded in bytes, and the folder for what is kept on disk."""

import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from platformdirs import user_cache_dir

MB = 2**20
P = ParamSpec("P")
T = TypeVar("T")


def cache_folder() -> Path:
    """Where downloads and finished sweep runs go: GCNVIZ_CACHE, or the user's cache folder."""
    return Path(os.environ.get("GCNVIZ_CACHE") or user_cache_dir("gcnviz"))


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


class Cache:
    """Drops the least recently used values once they weigh more than `limit` bytes.

    The newest value always stays, so one that is over the limit is not made again at every use.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.weight = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._makers: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The value under `key`, or None."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Any) -> None:
        weight = weigh(value) + 1024  # the key and the bookkeeping
        with self._lock:
            self.weight += weight - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = (value, weight)
            while self.weight > self.limit and len(self._entries) > 1:
                self.weight -= self._entries.popitem(last=False)[1][1]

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


DERIVED = Cache(768 * MB)


def memoize(function: Callable[P, T]) -> Callable[P, T]:
    """Keep results in the shared cache.

    A Graph argument counts by its digest, so a result must not hold the graph's name or notes.
    """

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        key = [getattr(arg, "digest", arg) for arg in (*args, *kwargs.values())]
        return DERIVED.obtain((function, *key, *kwargs), lambda: function(*args, **kwargs))

    return cached

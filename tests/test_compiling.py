"""Kernels work where numba has no folder for its cache, as in a read-only install."""

import re
from pathlib import Path

from numba.core.caching import _CacheLocator

from gcnviz.compiling import kernel


def twice(x):
    return 2 * x


def test_a_kernel_works_with_no_folder_to_write_in(monkeypatch):
    def refuse(_):
        raise PermissionError

    assert kernel(twice).stats.cache_path
    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", refuse)
    assert kernel(twice).stats.cache_path is None and kernel(twice)(21) == 42


def test_no_other_module_asks_numba_for_a_cache():
    sources = (Path(__file__).parents[1] / "gcnviz").rglob("*.py")
    asking = [p.name for p in sources if re.search(r"\bcache=True", p.read_text(encoding="utf-8"))]
    assert asking == ["compiling.py"]

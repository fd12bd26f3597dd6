"""Caches bounded in bytes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp

from gcnviz.cache import MB, Budget, Cache, cache_folder, memoize, weigh
from gcnviz.graph import Graph


def block(megabytes=1):
    return np.zeros(megabytes * MB, np.uint8)


def test_the_least_recently_used_value_goes_first():
    cache = Cache(int(2.5 * MB))
    cache.put("a", block())
    cache.put("b", block())
    cache.get("a")
    cache.put("c", block())
    assert [key for key in "abc" if cache.get(key) is not None] == ["a", "c"]
    assert cache.weight <= cache.limit


def kept(cache, keys):
    return [key for key in keys if cache.get(key) is not None]


def test_caches_share_one_budget_and_its_oldest_value_goes_first():
    budget = Budget(4.5 * MB)
    one, other = Cache(budget=budget), Cache(budget=budget)
    for cache, key in ((one, "a"), (other, "x"), (one, "b"), (other, "y")):
        cache.put(key, block())
    one.get("a")
    one.put("c", block())
    assert kept(one, "abc") + kept(other, "xy") == ["a", "b", "c", "y"]


@pytest.mark.parametrize("seed", range(5))
def test_the_budget_holds_whatever_is_put_where(seed):
    random, budget = np.random.default_rng(seed), Budget(100_000)
    caches = [Cache(budget=budget), Cache(30_000, budget), Cache(50_000, budget)]
    for _ in range(300):
        key = tuple(random.integers(6, size=2))
        caches[random.integers(3)].put(key, np.zeros(random.integers(9000), np.uint8))
        assert budget.weight <= budget.limit


def test_a_replaced_value_no_longer_weighs():
    cache = Cache(10 * MB)
    cache.put("a", block(5))
    cache.put("a", block(1))
    assert cache.weight == pytest.approx(MB, rel=0.01)


def test_the_newest_value_stays_even_when_over_the_limit():
    cache = Cache(MB)
    cache.put("small", 1)
    cache.put("large", block(2))
    assert cache.get("small") is None and cache.get("large") is not None


def test_tiny_values_cannot_pile_up_without_bound():
    cache = Cache(10_000)
    for key in range(100):
        cache.put(key, key)
    assert sum(cache.get(key) is not None for key in range(100)) < 10


def test_arrays_weigh_through_containers_and_sparse_matrices():
    matrix = sp.eye_array(100_000, format="csr")
    arrays = MB + matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
    assert weigh({"a": [block(), (matrix,)]}) == pytest.approx(arrays, rel=0.01)


def test_threads_that_miss_together_share_one_value():
    cache, start = Cache(10 * MB), threading.Barrier(6)

    def obtain(_):
        start.wait()
        return cache.obtain("key", lambda: np.random.default_rng().random(200_000))

    with ThreadPoolExecutor(6) as pool:
        first, *others = pool.map(obtain, range(6))
    assert all(value is first for value in others)


def test_a_failure_is_not_remembered():
    cache = Cache(MB)
    with pytest.raises(ZeroDivisionError):
        cache.obtain("key", lambda: 1 / 0)
    assert cache.obtain("key", lambda: 2) == 2


def test_equal_graphs_share_a_memoized_result():
    @memoize
    def derived(graph, power=1):
        return object()

    one, equal, other = (Graph.from_edges("g", 3, [0], [end]) for end in (1, 1, 2))
    assert derived(one) is derived(equal)
    assert derived(one) not in (derived(other), derived(one, power=2))


def test_gcnviz_cache_names_the_cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path))
    assert cache_folder() == tmp_path

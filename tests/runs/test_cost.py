import re
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch

from gcnviz.cache import MB
from gcnviz.data.synthetic import communities
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS
from gcnviz.nn.models import MODELS
from gcnviz.nn.rules import RULES
from gcnviz.runs import cost
from gcnviz.serving import memory
from tests.nn.small import COMBINATIONS, SMOOTHING, settings_of, small_graph


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    """8 GB free, and no other limit."""
    monkeypatch.delenv("GCNVIZ_MEMORY_MB", raising=False)
    monkeypatch.setattr(memory, "CGROUP", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8192 * MB))


def graph_of(nodes):
    return communities(nodes, 6, 0.75, 1)


@pytest.mark.parametrize("model", MODELS)
def test_a_rule_that_a_model_cannot_take_is_refused_with_those_it_can(model):
    working = "; ".join(RULES[name].title for name in SMOOTHING)
    for rule in RULES:
        settings = settings_of(rule=rule, model=model)
        if (rule, model) in COMBINATIONS:
            cost.check(small_graph(), settings)
        else:
            titles = OPTIONS["model"].words(model), RULES[rule].title, working
            with pytest.raises(UserError, match=".*".join(map(re.escape, titles))):
                cost.check(small_graph(), settings)


def test_spectral_is_refused_past_its_limit():
    cost.check(graph_of(3500), settings_of(rule="spectral"))
    with pytest.raises(UserError, match=r"3,500 nodes.*3,501.*Chebyshev"):
        cost.check(graph_of(3501), settings_of(rule="spectral"))


def test_a_missing_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match="No CUDA GPU"):
        cost.check(small_graph(), settings_of(device="cuda"))


def test_a_run_that_does_not_fit_is_refused_with_its_estimate_and_what_to_reduce(monkeypatch):
    monkeypatch.setenv("GCNVIZ_MEMORY_MB", "500")
    graph = graph_of(20_000)
    cost.check(graph, settings_of())
    with pytest.raises(UserError, match=r"about [\d.]+ GB.* 500 MB.*depth \(64\).*width \(512\)"):
        cost.check(graph, settings_of(depth=64, hidden=512))


def test_a_memory_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("GCNVIZ_MEMORY_MB", "2GB")
    with pytest.raises(UserError, match=r"GCNVIZ_MEMORY_MB.*'2GB'"):
        memory.available_memory()


@pytest.mark.parametrize(
    ("names", "cache"),
    [
        (("memory.max", "memory.current", "memory.stat"), "inactive_file"),
        (
            ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "memory/memory.stat"),
            "total_inactive_file",
        ),
    ],
)
@pytest.mark.parametrize(("limit", "expected"), [(1000 * MB, 700 * MB), ("max", 8192 * MB)])
def test_a_cgroups_room_counts_its_file_cache_as_free(tmp_path, names, cache, limit, expected):
    (tmp_path / "memory").mkdir()
    for name, text in zip(names, (limit, 400 * MB, f"anon 5\n{cache} {100 * MB}"), strict=True):
        (tmp_path / name).write_text(f"{text}\n")
    assert memory.available_memory() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_a_limit_on_the_address_space_counts(monkeypatch):
    limit = psutil.Process().memory_info().vms + 900 * MB
    monkeypatch.setattr("resource.getrlimit", lambda _: (limit, limit))
    assert memory.available_memory() == pytest.approx(900 * MB, abs=100 * MB)


@pytest.mark.parametrize(
    "change",
    [{"depth": 16}, {"hidden": 64}, {"rule": "chebyshev"}, {"rule": "gat"}, {"norm": "batch"}],
)
def test_a_larger_network_costs_more(change):
    graph = graph_of(2000)
    base, larger = cost.estimate(graph, settings_of()), cost.estimate(graph, settings_of(**change))
    assert larger.memory > base.memory
    assert larger.epoch_seconds > base.epoch_seconds

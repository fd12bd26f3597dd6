"""Norms, skips and the other parts, in every combination."""

from itertools import product

import pytest

from gcnviz.nn.fast.products import Sparse
from gcnviz.nn.parts import NORMS, SKIPS
from gcnviz.nn.rules import RULES
from tests.nn.small import PARTS, assert_is_its_formula, network, shaken, small_graph


@pytest.mark.parametrize(("norm", "skip"), list(product(NORMS, SKIPS)))
@pytest.mark.parametrize("model", ["gcn", "jknet"])
def test_every_combination_of_parts_is_its_dense_formula(norm, skip, model):
    for root, dense_ends, depth in product((False, True), (False, True), (1, 4)):
        parts = {"norm": norm, "skip": skip, "root": root, "dense_ends": dense_ends}
        assert_is_its_formula(shaken(network(model=model, depth=depth, bias=True, **parts)), 1e-4)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("sparse", [False, True])
def test_every_rule_takes_all_the_parts_at_once(rule, sparse):
    net = network(small_graph(sparse), rule=rule, depth=3, propagating=2, heads=2, **PARTS)
    assert_is_its_formula(shaken(net), 1e-4)


@pytest.mark.parametrize("skip", SKIPS)
def test_a_two_unit_last_layer_has_a_norm_and_no_skip(skip):
    net = network(depth=4, bottleneck=True, norm="batch", skip=skip)
    assert [h.shape[1] for h in net.stages()] == [5, 5, 2, 3]
    assert_is_its_formula(shaken(net), 1e-4)


def test_under_attention_the_width_is_that_of_one_head_and_the_output_has_one():
    assert [h.shape[1] for h in network(rule="gat", depth=3).stages()] == [40, 40, 3]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [11, 5]),
        ({"dropout_on": "all"}, [11, 5, 5]),
        ({"dense_ends": True}, [5, 5]),
        ({"dense_ends": True, "dropout_on": "all"}, [5, 5, 5, 5]),
        ({"rule": "gat", "heads": 2}, [11, 10]),
        ({"rule": "gat", "heads": 2, "dropout_on": "all"}, [11, "α", 10, "α", 10, "α"]),
    ],
    ids=str,
)
def test_dropout_acts_where_it_is_asked_to(settings, expected):
    seen = []

    def drop(x):
        seen.append("α" if isinstance(x, Sparse) else x.shape[1])
        return x

    list(network(depth=3, **settings).stages(drop))
    assert seen == expected

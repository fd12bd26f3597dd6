"""An audit of the diagnosis. The test set judges its remedies, and never chooses one."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import chain, cycle, islice, product
from multiprocessing import get_context
from typing import NamedTuple

from benchmarks import far_labels
from gcnviz.data.catalog import GRAPHS, at_hand
from gcnviz.diagnosis.controls import two_layers
from gcnviz.diagnosis.depth_curve import STOPS
from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.findings import faults
from gcnviz.diagnosis.outcome import CLEAR_GAP
from gcnviz.experiment import Experiment
from gcnviz.runs.run import shared_run

DEPTHS = (2, 4, 8, 16, 32)
NETWORKS = (
    {"skip": "residual"},
    {"model": "sgc"},
    {"rule": "sage"},
    {"norm": "pair"},
    {"rule": "sum"},
    {"model": "gcnii"},
    {"rule": "gat", "heads": 1},
    {"norm": "layer"},
    {"model": "jknet"},
    {"rule": "gin"},
    {"init": "identity", "activation": "elu"},
    {"model": "dropedge"},
    {"model": "appnp"},
)
NEEDING_DEPTH = (
    (far_labels.rings(), {}),
    (far_labels.chains(), {}),
    (far_labels.trees(), {}),
    ("beacons", {"norm": "batch"}),
    ("bridges", {"shortcuts": 0.1}),
    ("communities", {"noise": 4, "norm": "batch"}),
)
HEALTHY_GRAPHS, HEALTHY_SEEDS = ("communities", "cora", "citeseer"), 15
FAR_BELOW, HARM = 0.15, 0.02
FEW_NODES, MANY_NODES = 30, 5000


class Family(NamedTuple):
    """One network, which is diagnosed at some `depths`, and tested at all those of its `curve`."""

    experiment: Experiment
    depths: Sequence[int]
    curve: Sequence[int]


class Case(NamedTuple):
    """A verdict, and test scores: by depth, the default GCN's, and those of its remedies in order.

    `direction` is 1 if the run was called too shallow, -1 if too deep, and otherwise 0.
    `overlooked` is the lead by validation of the curve's best depth over the one that was named.
    """

    experiment: Experiment
    validation_nodes: int
    kinds: list[str]
    direction: int
    overlooked: float
    curve: dict[int, float]
    gcn: float
    remedies: list[float]

    @property
    def own(self) -> float:
        return self.curve[self.experiment["depth"]]

    @property
    def right_directions(self) -> set[int]:
        """Those in which some depth is far better."""
        far = (depth for depth, score in self.curve.items() if score - self.own >= FAR_BELOW)
        return {1 if depth > self.experiment["depth"] else -1 for depth in far}


def families(first_seed: int) -> list[Family]:
    """On each graph, the GCN at many depths and three other networks. Large graphs get fewer."""
    found = []
    networks, deep, seeds = cycle(NETWORKS), cycle(DEPTHS[2:]), cycle(range(7))
    for graph in filter(at_hand, GRAPHS):
        plain = Experiment(graph, seed=first_seed + next(seeds))
        is_large = plain.load_graph().nodes > MANY_NODES
        found.append(Family(plain, DEPTHS[:: 1 + is_large], DEPTHS if is_large else STOPS))
        for depth in islice(deep, 1 if is_large else 3):
            other = plain.change(**next(networks), seed=first_seed + next(seeds))
            found.append(Family(other, [depth], sorted({2, 4, 8, depth})))
    for graph, settings in NEEDING_DEPTH:
        for seed in range(first_seed, first_seed + 2):
            found.append(Family(Experiment(graph, seed=seed, **settings), (1, *DEPTHS), STOPS))
    for graph, n in product(filter(at_hand, HEALTHY_GRAPHS), range(HEALTHY_SEEDS)):
        found.append(Family(Experiment(graph, seed=first_seed + n), [2], [2]))
    return found


def audited(family: Family) -> list[Case]:
    @cache
    def scores(each: Experiment) -> tuple[float, float]:
        run = shared_run(each).train()
        return run.score("validation"), run.score("test")

    def test(each: Experiment) -> float:
        return scores(each)[1]

    cases = []
    for depth in family.depths:
        own = family.experiment.change(depth=depth)
        e = examine(shared_run(own))
        kinds = list(faults(e))
        direction = e.is_too_shallow - e.is_too_deep
        remedies = [test(trial.experiment) for trial in e.helpful.values()] if kinds else []
        curve = {other: test(own.change(depth=other)) for other in family.curve}
        overlooked = max(scores(own.change(depth=d))[0] for d in curve) - e.curve.best.score
        gcn = test(two_layers(own))
        case = Case(own, e.run.nodes, kinds, direction, overlooked, curve, gcn, remedies)
        print(case, file=sys.stderr, flush=True)
        cases.append(case)
    return cases


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.1%})" if flags else "-"


def figures(cases: Sequence[Case]) -> dict[str, str]:
    def pointing(ways: set[int]) -> str:
        far = (case for case in cases if case.right_directions & ways)
        return share([case.direction in case.right_directions for case in far])

    behind = [case for case in cases if case.gcn - case.own >= FAR_BELOW]
    rescued = [max(c.remedies[:1], default=0) >= (c.own + c.gcn) / 2 for c in behind]
    harmful = [score < case.own - HARM for case in cases for score in case.remedies]
    healthy = [
        set(case.kinds)
        for case in cases
        if case.experiment.graph in HEALTHY_GRAPHS
        and case.experiment.digest
        == Experiment(case.experiment.graph, seed=case.experiment.seed).digest
    ]
    return {
        "Runs": str(len(cases)),
        "Runs 15 points below another depth, whose verdict points the right way": pointing({1, -1}),
        "Of those, the runs that need more layers": pointing({1}),
        "Runs with a depth 8 points above the one that was called best": share(
            [case.overlooked >= CLEAR_GAP for case in cases if len(case.curve) == len(STOPS)]
        ),
        "Offered remedies that lower the test score by over 2 points": share(harmful),
        "Runs 15 points below the default GCN, whose first remedy recovers half": share(rescued),
        "Healthy two-layer GCNs that are called too shallow or bottlenecked": share(
            [bool(kinds & {"too-shallow", "bottleneck"}) for kinds in healthy]
        ),
        "The same, with any fault": share([*map(bool, healthy)]),
    }


def main(first_seed: int = 0) -> None:
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        found = chain.from_iterable(pool.map(audited, families(first_seed)))
    cases = list({case.experiment.digest: case for case in found}.values())
    groups = {
        "all graphs": cases,
        f"{FEW_NODES} validation nodes or more": [
            case for case in cases if case.validation_nodes >= FEW_NODES
        ],
        "fewer": [case for case in cases if case.validation_nodes < FEW_NODES],
    }
    columns = [figures(group) for group in groups.values()]
    print("| |", " | ".join(groups), "|\n|---|---:|---:|---:|")
    for name in columns[0]:
        print("|", " | ".join([name, *(column[name] for column in columns)]), "|")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

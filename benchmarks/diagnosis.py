"""An audit of the diagnosis. The test set judges its remedies, and never chooses one."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from typing import NamedTuple

from gcnviz.data.catalog import GRAPHS, at_hand
from gcnviz.diagnosis.controls import two_layers
from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.findings import faults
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
HEALTHY_GRAPHS, HEALTHY_SEEDS = ("communities", "cora", "citeseer"), 15
FAR_BELOW, HARM = 0.15, 0.02
FEW_NODES, MANY_NODES = 30, 5000


class Case(NamedTuple):
    """Test scores: the run's, two layers', and those of its remedies in the order offered."""

    experiment: Experiment
    validation_nodes: int
    kinds: list[str]
    own: float
    same_at_two: float
    gcn: float
    remedies: list[float]


def experiments(first_seed: int) -> list[Experiment]:
    """On each graph, the GCN at every depth and four other networks. Large graphs get fewer."""
    found = [
        Experiment(graph, seed=first_seed + n)
        for graph in filter(at_hand, HEALTHY_GRAPHS)
        for n in range(HEALTHY_SEEDS)
    ]
    networks, deep, seeds = cycle(NETWORKS), cycle(DEPTHS[2:]), cycle(range(7))
    for graph in filter(at_hand, GRAPHS):
        is_large = Experiment(graph).load_graph().nodes > MANY_NODES
        plain = [{"depth": depth} for depth in DEPTHS[:: 1 + is_large]]
        others = [{**next(networks), "depth": next(deep)} for _ in range(1 if is_large else 4)]
        found += [Experiment(graph, seed=first_seed + next(seeds), **s) for s in plain + others]
    return list({each.digest: each for each in found}.values())


def audited(experiment: Experiment) -> Case:
    def test(each: Experiment) -> float:
        return shared_run(each).train().score("test")

    e = examine(shared_run(experiment))
    kinds = list(faults(e))
    remedies = [test(trial.experiment) for trial in e.helpful.values()] if kinds else []
    references = (test(each) for each in (experiment.change(depth=2), two_layers(experiment)))
    case = Case(experiment, e.run.nodes, kinds, test(experiment), *references, remedies)
    print(case, file=sys.stderr, flush=True)
    return case


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.1%})" if flags else "-"


def figures(cases: Sequence[Case]) -> dict[str, str]:
    def rescued(reference: str) -> str:
        gaps = ((case, getattr(case, reference) - case.own) for case in cases)
        far = [(case, gap) for case, gap in gaps if gap >= FAR_BELOW]
        return share([bool(c.remedies) and c.remedies[0] - c.own >= gap / 2 for c, gap in far])

    harmful = [score < case.own - HARM for case in cases for score in case.remedies]
    healthy = [
        bool(case.kinds)
        for case in cases
        if case.experiment.graph in HEALTHY_GRAPHS
        and case.experiment.digest == two_layers(case.experiment).digest
    ]
    return {
        "Runs": str(len(cases)),
        "Offered remedies that lower the test score by over 2 points": share(harmful),
        "Runs 15 points below their own depth 2, whose first remedy recovers half": rescued(
            "same_at_two"
        ),
        "The same, below the default two-layer GCN": rescued("gcn"),
        "Two-layer GCNs on communities, Cora and Citeseer with a fault": share(healthy),
    }


def main(first_seed: int = 0) -> None:
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        cases = list(pool.map(audited, experiments(first_seed)))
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

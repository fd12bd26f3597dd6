"""What many runs will cost, and the size past which they are refused."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gcnviz.cache import weigh
from gcnviz.data.catalog import GRAPHS, at_hand
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.graph import Graph, counted
from gcnviz.runs import cost
from gcnviz.serving.memory import Need

MAX_RUNS = 5000
MAX_SECONDS = 6 * 3600
LONG_SECONDS = 180
"""In the app, work that is estimated to take longer than this waits for Start."""
_SETUP_SECONDS = 0.02


class Price(NamedTuple):
    """One run's estimated memory, and its seconds on one core."""

    need: Need
    seconds: float


_UNKNOWN, _REFUSED = Price(Need(), 1), Price(Need(), _SETUP_SECONDS)


def prices(experiments: Sequence[Experiment]) -> list[Price]:
    """Each run's price. Repeats that differ only in their seed are priced once."""
    known: dict[tuple, Price] = {}
    found = []
    for experiment in experiments:
        cell = tuple(getattr(experiment, name) for name in OPTIONS if name != "seed")
        if cell not in known:
            known[cell] = price(experiment)
        found.append(known[cell])
    return found


def price(experiment: Experiment) -> Price:
    """Quick, since it downloads nothing and generates no large graph."""
    if experiment.graph in GRAPHS and not at_hand(str(experiment.graph)):
        return _UNKNOWN
    try:
        graph = _same_size(experiment)
        cost.check(graph, experiment.settings)
    except UserError:  # With no need, it does not queue for its refusal.
        return _REFUSED
    memory, held, epoch_seconds, seconds = cost.estimate(graph, experiment.settings)
    is_heavy = graph.nodes > 30_000 or epoch_seconds > 0.2
    return Price(Need(memory + weigh(graph), is_heavy, held), _SETUP_SECONDS + seconds)


def _same_size(experiment: Experiment) -> Graph | cost.GraphSize:
    """The experiment's graph, or for one that must be made a stand-in that has only its sizes."""
    graph = Experiment(experiment.graph, data=experiment.data).load_graph()
    nodes, edges, features = graph.nodes, graph.edges, graph.features
    if experiment.applies("nodes"):
        nodes = experiment["nodes"]
        edges = int(nodes * experiment["degree"] / 2)
        features = np.broadcast_to(np.float32(0), (nodes, features.shape[1]))
    elif not experiment["shortcuts"]:
        return graph
    edges = round(edges * (1 + experiment["shortcuts"]))
    return cost.GraphSize(graph.name, nodes, edges, graph.classes, features)


def check_size(runs: int, seconds: float, workers: int, limit: float = MAX_SECONDS) -> None:
    """Refuse `runs` that take `seconds` in all on one core, if they are too many or too long."""
    if runs > MAX_RUNS or seconds / workers > limit:
        raise UserError(
            f"{counted(runs, 'run')} would take about {duration(seconds / workers)} on "
            f"{counted(workers, 'worker')}. The limits are {MAX_RUNS:,} runs and "
            f"{duration(limit)}. Use fewer values, seeds or epochs."
        )


def duration(seconds: float) -> str:
    """'40 seconds', '3 minutes', '6 hours'."""
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")

"""Spellings that earlier releases wrote into links, lessons and experiment files.

They are rewritten where settings are parsed, so that no other code has to know them.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from gcnviz.errors import UserError
from gcnviz.experiment.editing import toggle_edge
from gcnviz.experiment.tables import MODELS
from gcnviz.graph import OWN_GRAPH, Graph, own_name, small_piece

if TYPE_CHECKING:
    from gcnviz.experiment.experiment import Experiment

OLD_MODELS: dict[str, dict[str, Any]] = {
    "residual": {"model": "gcn", "skip": "residual", "bottleneck": None},
    "pairnorm": {"model": "gcn", "norm": "pair", "bottleneck": None},
}
_TITLES = {"residual": "Residual GCN", "pairnorm": "GCN with PairNorm"}
_PARTS = {"residual": "skip:residual", "pairnorm": "norm:pair"}


def model_settings(model: object) -> dict[str, Any]:
    """What an old model's name stands for, unless a user has given it to a model of their own."""
    name = str(model).strip().lower()
    return OLD_MODELS[name] if name in OLD_MODELS and name not in MODELS else {}


def is_old_choice(text: str, choices: Collection[str]) -> bool:
    """An old name is valid wherever the model that replaced it is, as on a sweep's axis."""
    return text in OLD_MODELS and OLD_MODELS[text]["model"] in choices


def old_title(choice: str, choices: Collection[str]) -> str:
    return _TITLES[choice] if choice not in choices and is_old_choice(choice, choices) else ""


def graph_names(graph: Graph) -> tuple[str, str]:
    """A user's graph was first named by a hash that could not tell where one mask ends."""
    return own_name(graph), OWN_GRAPH + graph.bytes_hash


def graph_name(name: Any, graphs: Iterable[Graph]) -> Any:
    return next((own_name(graph) for graph in graphs if name in graph_names(graph)), name)


def link(
    params: Mapping[str, str],
    parse: "Callable[[Mapping[str, str]], Experiment] | None",
    graphs: Iterable[Graph] = (),
) -> dict[str, str]:
    """A link's parameters in today's spelling. `graphs` are the viewer's own.

    The Laplacian view's `edits` need the graph, which `parse` gives. Without it they are left out.
    """
    found = {**params, **model_settings(params.get("model"))}
    found = {key: text for key, text in found.items() if text is not None}
    if "models" in found and found.get("model", "gcn") == "gcn" and "bottleneck" not in found:
        names = found["models"].split(",")  # The depth chart's remedies now name such a part.
        found["models"] = ",".join(_PARTS.get(n, n) if model_settings(n) else n for n in names)
    if "graph" in found:
        found["graph"] = graph_name(found["graph"], graphs)
    if (edits := found.pop("edits", "")) and parse:
        edited = _with_edits(parse(found), edits)
        found |= {"cut": edited["cut"], "join": edited["join"]}
    return found


def names(params: Mapping[str, str]) -> list[str]:
    """The settings that these parameters set, by today's names."""
    edits = ["cut", "join"] if "edits" in params else []
    return [*link(params, None), *edits]


def lesson_name(keys: Iterable[str]) -> str | None:
    """A link into the lesson `laplacian` left its name out, since that was the first lesson."""
    is_inside = any(key in ("step", "revealed") or key.startswith("my-") for key in keys)
    return "laplacian" if is_inside else None


def _with_edits(experiment: "Experiment", edits: str) -> "Experiment":
    """Each pair added or removed an edge, by its rows in the matrices of the piece on screen."""
    nodes = small_piece(experiment.given_graph()).tolist()
    pairs = set()
    for part in filter(None, edits.strip().split(",")):
        match = re.fullmatch(r"([0-9]{1,2})-([0-9]{1,2})", part)
        if not match or not int(match[1]) < int(match[2]) < len(nodes):
            raise UserError(f"edits must be pairs like 0-3, below {len(nodes)}, not {part[:40]!r}.")
        pairs.add((nodes[int(match[1])], nodes[int(match[2])]))
    for pair in pairs:
        experiment = toggle_edge(experiment, *pair)
    return experiment

"""What one pass through a network shows to be amiss. It takes control runs to name a cause."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gcnviz.analysis.projection import spread
from gcnviz.diagnosis.findings import Finding
from gcnviz.diagnosis.trials import GROWTH
from gcnviz.graph import Graph, counted

ALIGNED = 0.1
"""The spread below which unit rows count as aligned: about six degrees from their mean."""
FADED = 1000.0
"""How many times less the loss may depend on the first layer than on the last hidden one."""
_UNDERFLOW = 1e-20


def symptoms(
    layers: pd.DataFrame, hidden: int, activations: Mapping[str, np.ndarray], graph: Graph
) -> list[Finding]:
    """The first `hidden` of the `layers` are judged. Class scores count only if they overflow."""
    inner = layers[:hidden]
    # Nothing passes a layer of zeros, so the layers after it say nothing more.
    alive = inner[((inner["size"] > 0) & np.isfinite(inner["size"])).cummin()]
    has_underflowed = len(alive) and alive["size"].iloc[-1] < _UNDERFLOW
    found = {
        "exploding": _overflow(layers) or _growth(alive),
        "dead-units": _dead(alive if has_underflowed else inner, activations),
        "vanishing": _shrinking(alive) or _fading_gradient(alive),
        "aligned-rows": _aligned(alive, activations, graph),
    }
    return [Finding(kind, evidence) for kind, evidence in found.items() if evidence]


def _overflow(layers: pd.DataFrame) -> str:
    names = layers["name"][np.isinf(layers["size"])]
    return f"The numbers in {names.iloc[0]} are not finite." if len(names) else ""


def _growth(layers: pd.DataFrame) -> str:
    """A healthy network may raise small features a hundredfold, so the end must be large too."""
    sizes = layers["size"]
    if layers.empty or sizes.max() < GROWTH * max(sizes.iloc[0], 1):
        return ""
    return _change(layers, "grows", sizes.idxmax())


def _shrinking(layers: pd.DataFrame) -> str:
    sizes = layers["size"]
    if layers.empty or sizes.min() > min(sizes.iloc[0], 1) / GROWTH:
        return ""
    return _change(layers, "shrinks", sizes.idxmin())


def _change(layers: pd.DataFrame, verb: str, place: int) -> str:
    first, other = layers.iloc[0], layers.loc[place]
    return (
        f"The signal {verb} from a size of {first['size']:.2g} in {first['name']} "
        f"to {other['size']:.2g} in {other['name']}."
    )


def _fading_gradient(layers: pd.DataFrame) -> str:
    """Biases or a sigmoid keep up a layer's size while less and less of the input gets through.

    Size times gradient is how much the loss depends on a layer, whatever its scale.
    """
    if layers.empty:
        return ""
    first, last = layers.iloc[0], layers.iloc[-1]
    early, late = (layer["size"] * layer["gradient"] for layer in (first, last))
    if not (early * FADED < late and first["gradient"] * GROWTH < last["gradient"]):
        return ""
    return (
        f"On its way back, the gradient shrinks from {last['gradient']:.2g} in {last['name']} "
        f"to {first['gradient']:.2g} in {first['name']}."
    )


def _dead(layers: pd.DataFrame, activations: Mapping[str, np.ndarray]) -> str:
    shares = layers["dead_units"].fillna(0)
    if layers.empty or shares.max() < 0.5:
        return ""
    name = layers["name"][shares.idxmax()]
    width, others = activations[name].shape[1], int((shares >= 0.5).sum()) - 1
    more = f" In {counted(others, 'other layer')}, at least half are dead too." if others else ""
    dead = round(shares.max() * width)
    return f"{dead} of the {width} units in {name} are dead: they are zero for every node.{more}"


def _aligned(layers: pd.DataFrame, activations: Mapping[str, np.ndarray], graph: Graph) -> str:
    """Each component can align by itself, so the largest is judged."""
    if layers.empty:
        return ""
    largest = graph.component_of == np.bincount(graph.component_of).argmax()
    nodes = largest if 2 * largest.sum() > graph.nodes else slice(None)
    first, last = layers["name"].iloc[[0, -1]]
    start, end = (spread(activations[name][nodes]) for name in (first, last))
    if end >= ALIGNED or activations[last].shape[1] < 2:
        return ""
    where = " in the largest component" if nodes is largest and graph.components > 1 else ""
    before = f", against {start:.2g} in {first}" if first != last else ""
    return (
        f"The embeddings in {last} point almost the same way. Scaled to length 1, they differ"
        f"{where} by {end:.2g}{before}."
    )

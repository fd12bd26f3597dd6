"""What one pass through a network shows to be amiss. It takes control runs to name a cause."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gcnviz.diagnosis.findings import Finding
from gcnviz.diagnosis.outcome import GROWTH
from gcnviz.graph import counted

ALIGNED = 0.1
"""The spread below which unit rows count as aligned: about six degrees from their mean."""
COLLAPSED = 0.01
"""The distance from collapse below which the nodes within each graph of a batch are a finding."""
FADED = 1000.0
"""How many times less the loss may depend on the first layer than on the last hidden one."""
NEARLY_ALL = 0.9
"""The share of dead units that counts in a model whose score is not known."""
_UNDERFLOW = 1e-20


class Symptoms(NamedTuple):
    """`notes` tell of those that healthy models show too."""

    findings: list[Finding]
    notes: list[str]


class Known(NamedTuple):
    """What is known of a model besides its layers. Most often, how well it does is not.

    ends_in_scores   its last layer gives class scores, which count only if they overflow
    is_batch         it was given several graphs at once
    pools            its result has no row for each node, so it need not tell nodes apart
    side_by_side     so many last layers do not feed each other, and any one may tell nodes apart
    bad_input        the sentence of `non_finite_input`, if it was given NaN or infinity
    """

    ends_in_scores: bool = False
    is_batch: bool = False
    pools: bool = False
    side_by_side: int = 1
    does_well: bool = False
    does_poorly: bool = False
    bad_input: str = ""


def symptoms(layers: pd.DataFrame, known: Known) -> Symptoms:
    """`layers` has the columns of `measure`."""
    if known.bad_input and _overflow(layers):
        return Symptoms([Finding("non-finite-input", known.bad_input)], [])
    inner = layers[: max(len(layers) - known.ends_in_scores, 1)]
    # Nothing passes a layer of zeros, so the layers after it say nothing more.
    alive = inner[((inner["size"] > 0) & np.isfinite(inner["size"])).cummin()]
    units = alive if len(alive) and alive["size"].iloc[-1] < _UNDERFLOW else inner
    wide = alive[alive["width"] > 1]
    last = wide["spread"][wide.index >= len(layers) - known.side_by_side]
    wide = wide if last.empty else wide.loc[: last.idxmax()]
    found = {
        "exploding": _overflow(layers) or _growth(alive),
        "dead-units": _dead(units),
        "vanishing": _shrinking(alive) or _fading_gradient(alive),
        "aligned-rows": _aligned(wide) or _aligned_in_graphs(wide) * known.is_batch,
    }
    harmless = {"dead-units", "aligned-rows"} if known.does_well else set()
    if not known.does_poorly and units["dead_units"].max() < NEARLY_ALL:
        harmless.add("dead-units")
    has_collapsed = (wide["distance"].tail(1) < COLLAPSED).any() and not known.pools
    if not (has_collapsed or _aligned(wide)):
        harmless.add("aligned-rows")
    why = "The model scores well all the same."
    why = why if known.does_well else "Models that score well can show this too."
    found = {kind: evidence for kind, evidence in found.items() if evidence}
    return Symptoms(
        [Finding(kind, evidence) for kind, evidence in found.items() if kind not in harmless],
        [f"{evidence} {why}" for kind, evidence in found.items() if kind in harmless],
    )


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


def _dead(layers: pd.DataFrame) -> str:
    shares = layers["dead_units"].fillna(0)
    if layers.empty or shares.max() < 0.5:
        return ""
    name, width = layers.loc[shares.idxmax(), ["name", "width"]]
    others = int((shares >= 0.5).sum()) - 1
    more = f" In {counted(others, 'other layer')}, at least half are dead too." if others else ""
    dead = f"{round(shares.max() * width)} of the {round(width)} units"
    return f"{dead} in {name} are dead: they are zero for every node.{more}"


def _aligned(layers: pd.DataFrame) -> str:
    if layers.empty or layers["spread"].iloc[-1] >= ALIGNED:
        return ""
    first, last = layers.iloc[0], layers.iloc[-1]
    before = f", against {first['spread']:.2g} in {first['name']}" * (len(layers) > 1)
    return (
        f"The embeddings in {last['name']} point almost the same way. Scaled to length 1, those "
        f"of most nodes differ by {last['spread']:.2g}{before}."
    )


def _aligned_in_graphs(layers: pd.DataFrame) -> str:
    """Nodes that all have the same features start alike, and no layer is to blame for that."""
    distances = layers["distance"]
    if layers.empty or not distances.iloc[-1] < ALIGNED <= distances.iloc[0]:
        return ""
    first, last = layers.iloc[0], layers.iloc[-1]
    return (
        f"Within each graph, the embeddings in {last['name']} point almost the same way. Their "
        f"distance from collapse is {last['distance']:.2g}, against {first['distance']:.2g} in "
        f"{first['name']}."
    )

"""What a reader of a table of layers must know about the pass that it was measured on."""

from collections.abc import Iterable, Sequence

import pandas as pd

from gcnviz.analysis.nodes import Nodes
from gcnviz.graph import counted
from gcnviz.tracing.layer_finder import Trace


def is_batch(nodes: Iterable[Nodes]) -> bool:
    return any(each.is_batch for each in nodes)


def of_pass(found: Trace, nodes: Sequence[Nodes]) -> list[str]:
    holding = {
        "The model goes on to sum or average its layers. Each row is a layer's own output, "
        "before that.": found.combines_layers,
        "The edges' weights are not used: the model's output does not depend on them.": (
            found.ignores_weights
        ),
        "Collapse is measured within each graph of a batch.": is_batch(nodes),
        "Some layers have no Dirichlet energy and no mean average distance, because their edges "
        "are unknown or come from other nodes, as in a sampled neighbourhood.": any(
            each.adjacency is None for each in nodes
        ),
    }
    return [note for note, holds in holding.items() if holds]


def of_table(layers: pd.DataFrame) -> list[str]:
    narrow = layers["name"][layers["width"] == 1]
    return [f"{name} has one unit, so its rank is 1 and its distance 0." for name in narrow[-1:]]


def of_gradients(names: Sequence[str], are_reached: Iterable[bool]) -> list[str]:
    """For a pass that a backward pass followed."""
    missed = [name for name, is_reached in zip(names, are_reached, strict=True) if not is_reached]
    others = ", nor " + counted(len(missed) - 1, "other layer") if len(missed) > 1 else ""
    why = "Either nothing up to there is trained, or something such as detach() cuts it off."
    return [f"No gradient reached {name}{others}. {why}" for name in missed[-1:]]


def of_one_step(passes: int, every: int) -> str:
    return (
        "Only the first step was measured, so the loop's training is not seen. The loop made "
        f"{counted(passes, 'step')} in training mode, and every is {every:,}."
    )


def of_no_pass(saw_no_layer: bool) -> str:
    if saw_no_layer:
        return "Nothing was measured, because no layer of the model was seen to use the edges."
    return (
        "Nothing was measured, because this model was never called in training mode with "
        "gradients. A copy of it, or a compiled one, is not seen."
    )

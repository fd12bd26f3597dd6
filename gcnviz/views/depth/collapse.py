"""Collapse during training: one measure of every layer at every key epoch, as a heat map."""

from collections.abc import Generator

import numpy as np

from gcnviz.analysis.measures import MEASURES, WORDS
from gcnviz.choice import Choice
from gcnviz.drawing import Frame, Header, Note, Notes, panels
from gcnviz.drawing.collapse import PERCENTAGES, table_chart
from gcnviz.experiment import Experiment, spelled
from gcnviz.graph import capitalised
from gcnviz.runs.layer_table import Rows, measuring_layers
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.playground import progress
from gcnviz.views.view import Knob, View

_NAMES = {spelled(name): name for name in MEASURES}


def collapse(experiment: Experiment, colour_by: str) -> Generator:
    import pandas as pd  # The other views start without it.

    run, measure = shared_run(experiment), _NAMES[colour_by]
    yield Header()
    rows: Rows = []
    for epoch in run.key_epochs():
        yield progress(run)
        if epoch is None:
            continue
        found = yield from measuring_layers(run, epoch, with_probe=measure == "probe")
        rows += [{"epoch": epoch, **row} for row in found]
        to_come = [] if run.is_last(epoch) else [later for later in run.schedule if later > epoch]
        chart = table_chart(pd.DataFrame(rows), measure, "epoch", to_come=to_come)
        share = epoch / to_come[-1] if to_come else None
        yield Frame(panels.named(collapse=chart), progress=share)
    yield Frame(panels.named(collapse=table_chart(pd.DataFrame(rows), measure, "epoch")))
    yield Notes([Note(_summary(run, rows, measure))])


def _summary(run: LiveRun, rows: Rows, measure: str) -> str:
    """The last hidden layer, before training and at its end."""
    first, *later = rows[run.last_hidden - 1 :: run.output]

    def value(row: dict) -> str:
        if not np.isfinite(row[measure]):
            return "has no value"
        return f"is {row[measure]:{'.0%' if measure in PERCENTAGES else '.3g'}}"

    name = f"the {first['name']}" if run.last_hidden == run.output else first["name"]
    words = {"dead_units": "share of dead units", "probe": "probe's accuracy"}.get(measure)
    text = f"In {name}, the {words or WORDS[measure]} {value(first)}"
    text += " before training" * bool(run.network.parameters)
    text += f", and {value(later[-1])} at epoch {later[-1]['epoch']:,}." if later else "."
    return f"{text} The run {run.overflow_in_words}." if run.diverged else text


COLLAPSE = View(
    "Collapse",
    "Each row is a layer, and each column an epoch. **Set Depth to 32**, and see whether the deep "
    "layers have collapsed in the first column, before any training.",
    collapse,
    {
        "colour_by": Knob(
            "Colour by",
            "The measure that each cell shows.",
            {key: Choice(capitalised(WORDS[n]), "") for key, n in _NAMES.items()},
            default="effective-rank",
        )
    },
    more="""
A node's **embedding** is the numbers that a layer gives it. An **epoch** is one step of training,
and epoch 0 is the network as it starts, with its first weights. Early epochs get more columns,
since the weights change fastest then.

The **effective rank** counts the directions that a layer's embeddings use. At 1 they are all
parallel, and the layer has **collapsed**. The top row is the output, whose rank is at most the
number of classes. If the graph has several components, each can collapse in a direction of its own,
so the rank may stay above 1. The **distance from collapse** allows for that: it is 0 when
the embeddings are parallel within each component.

A low rank is a symptom, and does not name its cause. **Inside the network** gives the diagnosis.
""",
)

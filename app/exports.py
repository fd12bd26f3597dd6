"""The download buttons. Each file is made when its button is pressed."""

from collections.abc import Callable

import playback
import streamlit as st
import uploads

from gcnviz.diagnosis.phrases import epoch_in_words
from gcnviz.experiment import Experiment
from gcnviz.exports import html, script, tables
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.serving.steps import Steps


def buttons(experiment: Experiment, layer: int | None) -> None:
    run = shared_run(experiment)
    layer, when = run.layer_if_any(layer), epoch_in_words(experiment)

    def trained(write: Callable[[LiveRun], str]) -> Callable[[], str]:
        def steps() -> Steps[str]:
            return write((yield from run.training()))

        return lambda: playback.compute(experiment, steps())

    upload = uploads.find(str(experiment.graph))
    names, choices = (upload.files, upload.reading.choices) if upload else ((), None)
    csv = {
        "predictions.csv": (f"Predictions at the {when}", trained(tables.predictions_csv)),
        "curves.csv": ("Learning curves", trained(tables.curves_csv)),
    }
    if layer or run.network.input.shape[0] * run.network.input.shape[1] <= tables.MAX_CSV_CELLS:
        embedding = trained(lambda done: tables.embedding_csv(done, layer))
        csv["embedding.csv"] = f"This layer's embeddings at the {when}", embedding
    files: dict[str, tuple[str, str | Callable[[], str]]] = {
        "run.html": (
            "A page that replays offline",
            lambda: playback.compute(experiment, html.writing_html(run, layer)),
        ),
        **(csv if run.history or not run.diverged else {}),
        "experiment.json": (
            "The experiment",
            experiment.to_json(choices.keywords if choices else None, names),
        ),
        "experiment.py": ("A Python script", script.to_script(experiment, names, choices)),
    }
    for name, (words, content) in files.items():
        st.download_button(f"{words} ({name})", content, name, on_click="ignore", width="stretch")
    st.caption("To save one picture as PNG or SVG, press its **?**.")

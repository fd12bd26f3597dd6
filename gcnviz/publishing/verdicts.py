"""The verdicts of a published playground. They compare its recorded runs, and train no others."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gcnviz.diagnosis.baselines import guessing_score
from gcnviz.diagnosis.controls import depth_name
from gcnviz.diagnosis.evidence import Evidence, Stage
from gcnviz.diagnosis.trials import Trial
from gcnviz.drawing import Link, Note, Notes, Reel
from gcnviz.drawing.panels import set_knobs
from gcnviz.publishing import contents
from gcnviz.views.verdict import in_a_sentence

Place = tuple[str, str, int]
"""A graph, a remedy and a depth."""
SCOPE = Note(
    "It compares the recorded depths and remedies. The live app also trains control runs, "
    "to find the cause of a fault."
)


def of_the_playground(trials: Mapping[str, Trial]) -> dict[str, dict[int, Any]]:
    """Under "graph,remedy", the notes for each depth. The `trials` are by their digests."""
    runs = {
        (*choice, depth): trials[experiment.digest]
        for choice, slider in contents.playground_runs().items()
        for depth, experiment in slider.items()
    }
    verdicts: dict[str, dict[int, Any]] = {}
    for graph, remedy, depth in runs:
        note = _within_the_site(in_a_sentence(_evidence(runs, (graph, remedy, depth))), runs)
        (reel := Reel(depth)).add(Notes([note], "What this verdict rests on", [SCOPE]))
        verdicts.setdefault(f"{graph},{remedy}", {})[depth] = json.loads(reel.since(0)[0])[0]
    return verdicts


def _evidence(runs: Mapping[Place, Trial], place: Place) -> Evidence:
    own, (graph, remedy, depth) = runs[place], place
    depths = {n: run for (*choice, n), run in runs.items() if choice == [graph, remedy]}
    others = [name for name in contents.REMEDIES if name not in (remedy, "none")]
    words = {name: f"Use {contents.REMEDIES[name][0]}" for name in others}
    return Evidence(
        own,
        guessing_score(own.experiment, "validation"),
        depths={depth_name(n): run for n, run in depths.items() if n != depth},
        networks={name: runs[graph, name, depth] for name in others},
        stage=Stage.COMPLETE,
        words=words | {depth_name(n): f"depth {n}" for n in depths},
    )


def _within_the_site(note: Note, runs: Mapping[Place, Trial]) -> Note:
    """Its links name a recording, where the app's name an experiment."""

    def relinked(link: Link) -> Link:
        wanted = (link.action or {})["experiment"]
        graph, remedy, depth = next(p for p, run in runs.items() if run.experiment.params == wanted)
        action = set_knobs(page="playground", graph=graph, remedy=remedy, depth=depth)
        return replace(link, action=action, sequel=None)

    return replace(note, text=[relinked(p) if isinstance(p, Link) else p for p in note.text])

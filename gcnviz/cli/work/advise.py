"""Running a search, and printing its advice."""

import time
from collections.abc import Callable
from typing import Any

from gcnviz.cli.output import emit, progress, say, table
from gcnviz.cli.work.batches import note_reused
from gcnviz.experiment import Experiment
from gcnviz.graph import counted
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.batch import POLL_SECONDS, workers_for
from gcnviz.runs.statistics import repeated
from gcnviz.sweeps.advice.designs import Design, starting_point
from gcnviz.sweeps.advice.rounds import first_designs
from gcnviz.sweeps.advice.search import Search
from gcnviz.sweeps.advice.standings import SEEDS, Standings
from gcnviz.sweeps.advice.wording import Advice, advice, held_fixed, standing


def advise(
    experiment: Experiment,
    deadline: float,
    train_command: Callable[[Experiment, int], str],
    as_json: bool,
) -> None:
    s = _searched(starting_point(experiment), deadline)
    found = advice(s)
    command = train_command(found.cell.experiment, found.decision.seeds)
    if as_json:
        emit(_in_json(s, found, command))
        return
    say(found.headline, found.scores, *found.caveats, "", "Why, by validation scores:")
    say(*(f"  {heading}. {text}" for heading, text in found.reasons.items()), "")
    if found.decision.seeds > 1:
        _show_rivals(s, found)
    _show_tried(s)
    say(held_fixed(s.base), "", "To train the recommended network:", f"  {command}")


def _searched(base: Experiment, deadline: float) -> Standings:
    typical = repeated([each.on(base) for each in first_designs()], SEEDS)
    with workers_for(typical, None) as workers, progress("Searching") as show:
        search = Search(base, deadline, workers)
        try:
            while not search.done:
                show(min(search.share, 0.999), search.status)
                search.advance()
                time.sleep(POLL_SECONDS)
        finally:
            search.cancel()
    note_reused(search.recalled)
    return search.standings


def _show_rivals(s: Standings, found: Advice) -> None:
    d, metric = found.decision, s.base["metric"]
    rows = [
        (each.words, show_score(s.mean(each, d.seeds), metric, 1), standing(s, d, each))
        for each in d.rivals
    ]
    table((f"repeated with {d.seeds} seeds", f"mean validation {METRIC_NAMES[metric]}", ""), rows)
    say("")


def _show_tried(s: Standings) -> None:
    metric, scored = s.base["metric"], s.ranked()
    depths = sorted({each.depth for each in scored})
    rows: dict[str, dict[int, str]] = {}
    for each in sorted(scored, key=lambda each: (each.edges, len(each.parts), each[1:])):
        rows.setdefault(each.family, {})[each.depth] = show_score(s.mean(each), metric, 1)
    networks = counted(len(scored), "network")
    say(f"Validation {METRIC_NAMES[metric]} of the {networks} tried, with the first seed:")
    cells = ([family, *(row.get(depth, "") for depth in depths)] for family, row in rows.items())
    table(["depth", *map(str, depths)], cells)
    say("")


def _in_json(s: Standings, found: Advice, command: str) -> dict[str, Any]:
    d, test = found.decision, found.cell.test
    recommended = _described(s, d.chosen, d.seeds) | {"test": test and test.mean}
    return {
        "recommended": recommended | {"command": command},
        "metric": s.base["metric"],
        "why": list(found.reasons.values()),
        "caveats": found.caveats,
        "tried": [_described(s, each, s.seeds(each) or 1) for each in s.tried],
        "left_out": [each.words for each in s.untried],
        "warnings": s.base.data.warnings if s.base.data else (),
    }


def _described(s: Standings, design: Design, seeds: int) -> dict[str, Any]:
    cell = s.cell(design, seeds)
    return {
        "words": design.words,
        "settings": cell.experiment.params,
        "depth": design.depth,
        "validation": cell.validation and cell.validation.mean,
        "seeds": len(cell.scored),
        "error": s.errors.get(design),
    }

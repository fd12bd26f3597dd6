"""Which depth, norm and skip to use on this graph: the search of `gcnviz advise`, as it goes."""

from collections.abc import Generator
from functools import partial

from gcnviz.cache import Cache
from gcnviz.diagnosis.depth_curve import STOPS
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.graph import counted, joined
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.sweeps.advice.designs import MLP, Design, starting_point
from gcnviz.sweeps.advice.request import DEFAULT_MINUTES, HELD, MINUTES, deadline_in
from gcnviz.sweeps.advice.rounds import FAMILIES, with_every_norm_and_skip
from gcnviz.sweeps.advice.search import Search
from gcnviz.sweeps.advice.standings import SEEDS, Decision, Standings
from gcnviz.sweeps.advice.wording import advice, held_fixed, no_advice, standing
from gcnviz.views.batches import PRESSED, batch_name, following, recall
from gcnviz.views.depth.grid import grid_chart
from gcnviz.views.view import Knob, View

# A search depends on the clock, so a second one could answer otherwise. Back must not change it.
_ENDED = Cache()
_RING = {"symbol": "circle-open", "size": 24, "color": palette.RESPONSE, "line": {"width": 3}}


def advise(experiment: Experiment, minutes: float, pressed: str) -> Generator:
    base = starting_point(experiment)
    name, key = f"{batch_name([base])}-{minutes:g}", (base.display_key, minutes, pressed)
    is_started = pressed.rstrip("x") == name
    yield Header()
    if ended := _ENDED.get(key):
        yield from _ended(ended, pressed)
        return
    # With no time, a search only finds the runs that finished before.
    search = Search(base, deadline_in(minutes if is_started else 0), recall=recall)
    s = search.standings
    if is_started:
        cancel = _button("Cancel", "")
        yield from following(
            search,
            lambda: (_pictures(s), Notes()),
            lambda shown: Frame(shown, status=search.status, progress=search.share, button=cancel),
        )
        _ENDED.put(key, s)
    while not search.done:
        search.advance()
        yield None
    if is_started or not s.left_out:
        yield from _ended(s, pressed)
    else:
        before = f"{counted(search.finished, 'run')} finished before · " if search.finished else ""
        status = f"{before}at most {_minutes(minutes)} to run"
        yield Frame(_pictures(s), status=status, button=_button("Start", name))
        yield Notes()


def _ended(s: Standings, pressed: str) -> Generator:
    """Each press for more time adds an x to `pressed`, and so names another search."""
    status, more = f"Finished after {counted(len(s.results), 'run')}", None
    if s.left_out:
        status = f"Stopped by the time limit after {counted(len(s.results), 'run')}"
        more = _button("Search for longer", f"{pressed}x")
    if s.decision() is None:
        yield Frame(_pictures(s), status=status, button=more)
        yield Notes([Note(no_advice(s), "No advice", "bad")])
        return
    found = advice(s)
    yield Frame(_pictures(s, found.decision), status=status, button=more)
    text, opening = f"{found.headline} {found.scores}", panels.open_run(found.cell.experiment)
    tone = "plain" if found.caveats else "good"
    yield Notes(
        [
            Note(text, "Recommended", tone, "Open it in the playground", opening),
            *([Note(" ".join(found.caveats), "Caution", "bad")] if found.caveats else []),
            *(Note(reason, heading) for heading, reason in found.reasons.items()),
        ]
    )


def _button(text: str, pressed: str) -> dict:
    return {"text": text, "action": panels.set_knobs(pressed=pressed), "starts": bool(pressed)}


def _minutes(minutes: float) -> str:
    return "1 minute" if minutes == 1 else f"{minutes:g} minutes"


def _pictures(s: Standings, decision: Decision | None = None) -> list[Panel]:
    shown = [_by_depth(s, decision), *_grid(s)]
    shown += [_rivals(s, decision)] if decision and decision.seeds > 1 else []
    # This puts the notes, and so the recommendation, above the pictures.
    return [panel | {"size": f"{panel['size']} gv-last"} for panel in shown]


def _by_depth(s: Standings, decision: Decision | None) -> Panel:
    metric, scored = s.base["metric"], sorted(s.ranked())
    named = [each.family for each in FAMILIES]
    named += [decision.chosen.family] if decision and decision.chosen.edges else []
    ends = [0.85, 1.2 * max([16, *(each.depth for each in scored)])]
    traces = []
    if others := [each for each in scored if each.edges and each.family not in named]:
        dots = partial(charts.dots, name="other parts", colour=palette.SPECTRUM)
        traces.append(_marks(s, others, dots))
    for number, family in enumerate(dict.fromkeys(named)):
        if own := [each for each in scored if each.family == family]:
            # Each family's dots are smaller than the last one's, so that ties hide none.
            marker, colour = {"size": max(13 - 2.5 * number, 5)}, palette.series(number)
            name = family if number < len(FAMILIES) else "recommended parts"
            line = partial(charts.line, name=name, colour=colour, mode="lines+markers")
            traces.append(_marks(s, own, partial(line, marker=marker)))
    levels = {"guessing": (s.guess(), "dot")}
    levels |= {MLP.family: (s.mean(MLP), "dash")} if MLP in scored else {}
    for level, (score, dash) in levels.items():
        traces.append(
            charts.line(ends, [score] * 2, level, palette.NEUTRAL, dash, hoverinfo="skip")
        )
    if decision:
        ringed = partial(charts.dots, name="recommended", colour="")
        traces.append(_marks(s, [decision.chosen], ringed) | {"marker": _RING})
    return charts.chart(
        "Each network that was tried, with the first seed",
        traces,
        charts.axis("depth", *ends, log=True, tickvals=STOPS),
        charts.score_axis(f"validation {METRIC_NAMES[metric]}", metric),
        help="Each point is one run. Point at it for its parts, or click to open it. One run can "
        "be lucky, so the best ones are repeated with more seeds, and their means decide. "
        "Guessing always names the commonest class.",
        caption="" if scored else "Each network appears here as soon as it is trained.",
        size="full gv-roomy",
        legend={"x": 1.01, "y": 1},
        showlegend=True,
    )


def _marks(s: Standings, designs: list[Design], trace: partial[charts.Trace]) -> charts.Trace:
    words = [f"{each.words}: {show_score(s.mean(each), s.base['metric'], 1)}" for each in designs]
    marks = trace([each.depth for each in designs], list(map(s.mean, designs)))
    marks |= {"hovertext": words, "hoverinfo": "text", "cliponaxis": False}
    return charts.clickable(marks, panels.open_runs(map(s.cell, designs)))


def _grid(s: Standings) -> list[Panel]:
    if not s.grid:
        return []
    columns = [map(s.cell, with_every_norm_and_skip(bare)) for bare in sorted(s.grid)]
    parts = list(s.grid[0].parts.values())
    return [
        grid_chart(
            "Every norm and skip, with the first seed",
            list(zip(*columns, strict=True)),
            help="Each cell is the validation score of one run, at a promising depth. Darker is "
            "better, and an empty cell was not trained. Click a cell to open its run.",
            caption=f"All of these also have {joined(parts)}." if parts else "",
            size="half gv-roomy",
        )
    ]


def _rivals(s: Standings, decision: Decision) -> Panel:
    metric = s.base["metric"]
    rows = [
        [
            panels.cell(each.words, action=panels.open_run(each.on(s.base))),
            show_score(s.mean(each, decision.seeds), metric, 1),
            standing(s, decision, each),
        ]
        for each in decision.rivals
    ]
    return panels.table(
        f"Mean validation {METRIC_NAMES[metric]} over {decision.seeds} seeds",
        ["network", "mean", "verdict"],
        rows,
        help="These are the best networks, and the networks that explain the choice. "
        "A network is as good as the best if its mean is within one standard error of the "
        "highest. Of those, the one with the fewest layers and parts is recommended.",
        size="half gv-roomy",
    )


def _lead(experiment: Experiment, **_: object) -> str:
    return (
        "**Which depth, norm and skip suit this graph?** The search picks the simplest network "
        "that is as good as the best. It compares networks only on the validation nodes, which are "
        "held out from training. "
        f"{held_fixed(starting_point(experiment))}"
    )


ADVICE = View(
    "Advice",
    _lead,
    advise,
    {
        "minutes": Knob(
            MINUTES.label,
            f"{MINUTES.help} It runs while this view is open, and stops sooner when it is done.",
            low=MINUTES.low,
            high=MINUTES.high,
            default=DEFAULT_MINUTES,
        ),
        "pressed": PRESSED,
    },
    more="| term | meaning |\n|---|---|\n"
    + "".join(
        f"| {OPTIONS[name].label} | {OPTIONS[name].help} |\n"
        for name in ("norm", "skip", "root", "dense_ends", "shortcuts")
    )
    + "| Simplest | The network with the fewest layers and added parts, counted together. An MLP, "
    "which ignores the edges, is simplest of all. |\n"
    "| Standard error | How uncertain a mean score is, given how much it varies between seeds and "
    "the number of validation nodes. |\n\n"
    f"The search tries depths, then norms and skips, and repeats the best with {SEEDS} seeds. "
    "`gcnviz advise` does the same on the command line.",
    uses=lambda _: HELD,
    batch=True,
)

"""A sweep over one or two settings, as a heat map, lines and a ranking."""

from collections.abc import Collection, Generator, Mapping
from functools import partial
from typing import Any

from gcnviz.choice import Choice
from gcnviz.drawing import Note, Notes, Panel, charts, means, panels
from gcnviz.drawing.heat_map import heat_map
from gcnviz.errors import UserError
from gcnviz.experiment import EDIT_SETTINGS, OPTIONS, Experiment, Option, in_titles, spelled
from gcnviz.experiment.tables import MODELS
from gcnviz.nn.metrics import METRIC_NAMES
from gcnviz.nn.models import BUILT_IN_MODELS
from gcnviz.runs.statistics import interval
from gcnviz.runs.sweep import Sweep
from gcnviz.views.batches import PRESSED, Results, click_caption, filling, first_run, seeds_knob
from gcnviz.views.view import Knob, View

SWEPT = {
    spelled(name): name
    for name in OPTIONS
    if name not in ("graph", "seed", "metric", "device", *EDIT_SETTINGS)
}
SUGGESTED = {
    "rule": "renormalized, random-walk, symmetric, sum, mlp",
    "model": "gcn, residual, jknet, gcnii, appnp",
    "left_power": "0, 0.25, 0.5, 0.75, 1",
    "right_power": "0, 0.25, 0.5, 0.75, 1",
    "heads": "1, 2, 4, 8",
    "depth": "1, 2, 4, 8",
    "self_loop": "0, 0.5, 1, 2, 5",
    "homophily": "0.1, 0.3, 0.5, 0.7, 0.9",
    "dropout": "0, 0.25, 0.5, 0.75",
    "learning_rate": "0.001, 0.01, 0.1",
    "weight_decay": "0, 5e-5, 5e-4, 5e-3",
    "propagating": "0, 1, 2, 4",
}
MOST_VALUES = 16
_CHART_HELP = (
    "A run's score is measured on the validation nodes, which it did not train on. "
    "A bar is the 95% t-interval of the mean. While a point has only two seeds, its bar "
    "runs from one seed's score to the other's."
)


def suggested(name: str, experiment: Experiment) -> list[Any]:
    option = OPTIONS[name]
    if name == "model" and (own := [each for each in MODELS if each not in BUILT_IN_MODELS]):
        return [*own[:4], "gcn"]
    if name in SUGGESTED:
        return SUGGESTED[name].split(",")
    if option.low is None or option.high is None:
        return list(option.choices or ("false", "true"))
    values = (type(option.low)(experiment.default(name) * factor) for factor in (0.5, 1, 2, 4))
    return [value for value in values if option.low <= value <= option.high]


def typed(option: Option, text: str) -> list[Any]:
    """The values in a field. Names and numbers may also be separated by spaces alone."""
    values: list[str] = []
    for part in option.split(text):
        words = [part] if option.find(part) else part.split()
        if option.choices and not all(map(option.find, words)):
            titles = "; ".join(map(option.words, option.offered()))
            raise UserError(f"{option.label} has no choice {part[:40]!r}. It has: {titles}.")
        values += words
    return [option.parse(option.label, value) for value in values]


def make_sweep(
    experiment: Experiment, across: str, across_values: str, down: str, down_values: str, seeds: int
) -> Sweep:
    if across == down:
        raise UserError("The rows and the columns vary the same setting. Choose another for one.")
    axes = {}
    for name, text in ((down, down_values), (across, across_values)):
        if setting := SWEPT.get(name):
            axes[setting] = typed(OPTIONS[setting], text) or suggested(setting, experiment)
            if len(axes[setting]) > MOST_VALUES:
                raise UserError(f"An axis can have up to {MOST_VALUES} values on this page.")
    return Sweep(experiment, axes, seeds)


def sweep(experiment: Experiment, pressed: str, **axes: Any) -> Generator:
    plan, metric = make_sweep(experiment, **axes), experiment["metric"]
    *down, across = plan.axes
    width = len(plan.axes[across])
    columns = [OPTIONS[across].words(value) for value in plan.axes[across]]
    names = [OPTIONS[name].words(value) for name in down for value in plan.axes[name]] or ["all"]
    entries = [in_titles({name: value}) for name in down for value in plan.axes[name]] or names
    labels = [list(map(charts.text, each)) for each in (columns, names)]
    x = charts.category_axis(OPTIONS[across].noun, -0.5, width - 0.5, showgrid=False)
    score = f"validation {METRIC_NAMES[metric]}"
    is_joined = means.has_order(across, plan.axes[across])
    titles = {
        1: f"The same, as {'lines' if is_joined else 'points'}",
        2: "The same, with bars from one seed's score to the other's",
    }

    def draw(results: Results) -> tuple[list[Panel], Notes]:
        rows = plan.rows(results)
        y = charts.category_axis(
            OPTIONS[down[0]].noun if down else "", autorange="reversed", showgrid=False
        )
        lines = [
            charts.clickable(
                means.score_line(row, columns, name, number, "validation", is_joined),
                panels.open_runs(row),
            )
            for number, (row, name) in enumerate(zip(rows, entries, strict=True))
        ]
        cells, up = heat_map(rows, labels[0], labels[1], metric), charts.score_axis(score, metric)
        chart = partial(charts.chart, help=_CHART_HELP, size="medium")
        shown = [
            chart(
                f"Mean {score}", cells, x, y, showlegend=False, caption=click_caption(plan.seeds)
            ),
            chart(
                titles.get(plan.seeds, "The same, with 95% intervals"),
                lines,
                x,
                up | {"range": means.score_range(rows, "validation")},
                **({} if is_joined else means.side_by_side(len(rows))),
            ),
        ]
        if not any(results):
            return shown, Notes()
        notes = Notes([Note(" ".join(plan.summary(results)))])
        return [*shown, _ranking(plan, results, metric)], notes

    yield from filling(plan.experiments, draw, pressed)


def _ranking(plan: Sweep, results: Results, metric: str) -> Panel:
    rows = [
        [
            rank.place,
            in_titles(rank.cell.values),
            interval(rank.cell.validation, metric),
            interval(rank.cell.test, metric),
            rank.gap_in_words(),
            first_run(rank.cell),
        ]
        for rank in plan.ranking(results)
    ]
    about = (
        "Each ± gives a 95% interval. Where the seeds are too few for one, their own scores are "
        "listed. Runs with the same seed share a split, so gaps are taken seed by seed. A gap is "
        "inconclusive if its interval reaches zero, or if under six seeds all give the same gap. "
        "That does not show the settings to be equal."
    )
    mean = "mean " * (plan.seeds > 1)
    columns = [
        "",
        "settings",
        f"{mean}validation",
        f"{mean}test",
        "gap to the best",
        "first seed's run",
    ]
    return panels.table("Ranked by validation score", columns, rows, help=about, size="list")


def _settings(values: Mapping[str, Any]) -> Collection[str]:
    return [name for name in OPTIONS if spelled(name) not in (values["across"], values["down"])]


_AXES = {axis: Choice(OPTIONS[name].label, OPTIONS[name].help) for axis, name in SWEPT.items()}
_VALUES = (
    "Separate them by commas, as in 2, 4, 8 or GCN, Mean, Sum. Choices have the same titles as in "
    "the sidebar's menus. Leave it empty for a suggestion."
)
SWEEP = View(
    "Sweep",
    "One run cannot say which setting is better. A **sweep** trains every combination with several "
    "random seeds. After **Start**, it goes on while you use other pages.",
    sweep,
    {
        "down": Knob(
            "Rows",
            "A setting to vary.",
            {"nothing": Choice("Nothing", "One row, with the sidebar's settings."), **_AXES},
            default="rule",
            usual=lambda experiment: "rule" if experiment.applies("rule") else "model",
            resets=("down_values",),
        ),
        "down_values": Knob(
            "Rows' values",
            _VALUES,
            text=True,
            default="",
            when=lambda values: values["down"] != "nothing",
        ),
        "across": Knob(
            "Columns", "A setting to vary.", _AXES, default="depth", resets=("across_values",)
        ),
        "across_values": Knob("Columns' values", _VALUES, text=True, default=""),
        "seeds": seeds_knob(5),
        "pressed": PRESSED,
    },
    uses=_settings,
    batch=True,
    plan=make_sweep,
)

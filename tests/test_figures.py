"""gcnviz.figures, a sweep's measures, and the views that share their charts."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import gcnviz
from gcnviz import Experiment, UserError, figures
from gcnviz.analysis.measures import MEASURES
from gcnviz.drawing import Frame, Notes
from gcnviz.views.catalog import VIEWS
from gcnviz.views.compare import sweep as sweep_view

SMALL = Experiment(nodes=100, degree=12, epochs=3, device="cpu")
OVERFLOWS = {"rule": "sum", "depth": 40, "degree": 30}


@cache
def trained(**settings):
    return gcnviz.train(SMALL.change(**settings))


@pytest.fixture(scope="module")
def results():
    return gcnviz.sweep(SMALL, depth=[8, 2], norm=["none", "batch"], seeds=3, measures=True)


def rank(h):
    values = np.linalg.svd(h.astype(np.float64), compute_uv=False)
    return np.exp(stats.entropy(values))


def notes(figure):
    return figure.layout.title.subtitle.text.replace("<br>", " ")


def record(widest=9, last_size=np.inf):
    rows = [
        {"step": step, "name": name, "size": size, "effective_rank": value}
        for step, name, size, value in [
            (0, "z<b>", 1, widest),
            (0, "a", 1, 5),
            (20, "z<b>", 1, 3),
            (20, "a", last_size, np.nan),
        ]
    ]
    return SimpleNamespace(layers=pd.DataFrame(rows, columns=["step", "name", *MEASURES]))


def test_a_plain_deep_gcn_has_a_rank_of_about_one_before_it_is_trained():
    run = trained(depth=32)
    cells = figures.collapse(run, "effective_rank").data[0]
    expected = [list(map(rank, run.layers(epoch, range(1, 33)).values())) for epoch in range(4)]
    assert (cells.x, cells.y[0], cells.y[-1]) == (("0", "1", "2", "3"), "layer 1", "output")
    assert_allclose(cells.z.T, expected, rtol=1e-4)
    assert cells.z[0, 0] > 5 and (cells.z[24:, 0] < 1.05).all()


def test_the_depth_page_shows_the_same_cells_and_reads_two_of_them_out():
    items = list(VIEWS["collapse"].reel(SMALL.change(depth=32), "effective-rank"))
    *_, (chart,) = (item.panels for item in items if isinstance(item, Frame))
    z = figures.collapse(trained(depth=32)).data[0].z
    assert_allclose(chart["data"][0]["z"], z)
    assert items[-1].notes[0].text == (
        f"In layer 31, the effective rank is {z[30, 0]:.3g} before training, "
        f"and is {z[30, 3]:.3g} at epoch 3."
    )


def test_a_record_is_drawn_in_its_layers_order_with_names_as_text_and_overflow_marked():
    cells, overflowed, _ = figures.collapse(record()).data
    assert (cells.x, cells.y) == (("0", "20"), ("z&lt;b&gt;", "a"))
    assert_allclose(cells.z, [[9, 3], [5, np.nan]])
    assert (overflowed.name, np.argwhere(overflowed.z == 1).tolist()) == ("overflowed", [[1, 1]])
    assert list(figures.layers(record(), "effective_rank", epoch=0).data[0].y) == [9, 5]


def test_heat_maps_side_by_side_share_one_scale():
    narrow, wide = (
        trace
        for trace in figures.collapse([record(), record(widest=40)]).data
        if trace.type == "heatmap" and not trace.name
    )
    assert (narrow.zmax, wide.zmax, figures.collapse(record()).data[0].zmax) == (64, 64, 16)
    assert narrow.colorscale == wide.colorscale and narrow.xaxis != wide.xaxis


def test_figures_take_several_runs_and_an_epoch():
    runs = [trained(), trained(depth=32)]
    shallow, deep = figures.layers(runs, "effective_rank", epoch=1).data
    assert (shallow.name, deep.name) == ("Depth 2", "Depth 32")
    assert_allclose(shallow.y, list(map(rank, runs[0].layers(1, [1, 2]).values())), rtol=1e-4)
    lines = figures.curves({"<i>": runs[0], "b": runs[1]}, epoch=2).data
    assert [line.name for line in lines if line.showlegend] == ["&lt;i&gt;", "b"]
    assert list(lines[-1].y) == [each.validation_score for each in runs[1].history[:3]]
    flat = trained(hidden=2)  # Two units are drawn as they are.
    dots = figures.embedding([flat, flat], epoch=1).data[0]
    assert_allclose(dots.x, flat.layers(1, [1])[1][flat.graph.labels == 0, 0])


@pytest.mark.parametrize("name", figures.__all__)
def test_a_figure_of_a_run_that_overflowed_says_so(name):
    assert "overflowed" in notes(getattr(figures, name)(trained(**OVERFLOWS)))


def test_a_sweep_keeps_the_measures_of_each_runs_best_epoch(results):
    table = results.layers
    assert list(table) == ["depth", "norm", "seed", "name", *MEASURES]
    assert len(table) == (8 + 2) * 2 * 3 and table.notna().all(axis=None)
    run = trained(depth=8, norm="batch", seed=2)
    own = table.query("depth == 8 and norm == 'batch' and seed == 2")
    layers = run.layers(run.reported, range(1, 9)).values()
    assert_allclose(own["effective_rank"], list(map(rank, layers)), rtol=1e-4)
    assert_allclose(own["size"], [np.sqrt(np.mean(h**2)) for h in layers], rtol=1e-4)


def test_without_measures_a_sweep_says_how_to_get_them_even_if_its_runs_have_them(results):
    plain = gcnviz.sweep(SMALL, depth=[2], seeds=1)
    for ask in (lambda: plain.layers, lambda: plain.figure("layer", "size")):
        with pytest.raises(UserError, match="measures=True"):
            ask()


def test_a_measure_is_drawn_with_its_mean_and_t_interval_over_the_seeds(results):
    table = results.layers.query("depth == 8 and norm == 'none'")
    values = table["effective_rank"].to_numpy().reshape(3, 8)
    low, high = stats.t.interval(0.95, 2, values.mean(axis=0), stats.sem(values))
    line = results.figure("layer", "effective_rank").data[0]
    assert line.name == "depth 8, no norm" and line.marker.symbol[-1].endswith("open")
    assert_allclose([line.y - line.error_y.array, line.y + line.error_y.array], [low, high])
    by_depth = results.figure("depth", "effective_rank").data[0]
    assert list(by_depth.x) == [2, 8] and by_depth.y[1] == pytest.approx(values[:, 6].mean())
    third = results.figure("depth", "effective_rank", layer=3).data[0]
    assert_allclose(third.y, [np.nan, values[:, 2].mean()])


def test_on_a_logarithmic_axis_the_mean_is_geometric_and_is_named_so(results):
    table = results.layers.query("depth == 8 and norm == 'none'")
    logs = np.log(table["dirichlet_energy"].to_numpy().reshape(3, 8))
    figure = results.figure("layer", "dirichlet_energy")
    line, bars = figure.data[0], figure.data[0].error_y
    assert figure.layout.yaxis.type == "log" and "geometric" in figure.layout.yaxis.title.text
    ends = stats.t.interval(0.95, 2, logs.mean(axis=0), stats.sem(logs))
    assert_allclose([line.y - bars.arrayminus, line.y + bars.array], np.exp(ends))


@pytest.mark.parametrize(("x", "mode"), [("norm", "markers"), ("depth", "lines+markers")])
def test_lines_join_numbers_and_never_categories(results, monkeypatch, x, mode):
    traces = [*results.figure(x).data, *results.figure(x, "distance").data]
    assert {trace.mode for trace in traces} == {mode}
    monkeypatch.setattr(sweep_view, "filling", lambda runs, draw, _: [draw([None] * len(runs))])
    axes = {"across": x, "across_values": "", "down": "nothing", "down_values": "", "seeds": 1}
    ((_, chart), said), *_ = sweep_view.sweep(SMALL, "", **axes)
    assert (chart["data"][0]["mode"], said) == (mode, Notes())


def test_bad_input_is_refused_in_words(results):
    run = trained()
    for message, ask in {
        "'rank' is not one of size": lambda: figures.collapse(run, "rank"),
        "given a str": lambda: figures.layers("run"),
        "given a SweepResults": lambda: figures.collapse(results),
        "at least one run": lambda: figures.curves([]),
        "has the epochs 0, 1, 2, 3": lambda: figures.layers(run, epoch=9),
        "epoch must be a whole number": lambda: figures.embedding(run, epoch=[1]),
        "nearest one that was is 20": lambda: figures.layers(record(), epoch=18),
        "No layer has a value for probe": lambda: figures.collapse(record(9, 1), "probe"),
        "leave out epoch": lambda: figures.layers(results, epoch=0),
        "A layer has no score": lambda: results.figure("layer"),
        "from 1 to 8": lambda: results.figure("depth", "size", layer=9),
        "True or False": lambda: gcnviz.sweep(SMALL, measures=["size"]),
    }.items():
        with pytest.raises(UserError, match=message):
            ask()

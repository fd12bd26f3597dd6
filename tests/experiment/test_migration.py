"""What earlier releases wrote gives the same runs."""

import pytest

import gcnviz
from gcnviz import Experiment, UserError
from gcnviz.experiment import migration
from gcnviz.experiment.settings import OPTIONS
from gcnviz.graph import small_piece
from gcnviz.lessons import Lesson, Step, controls, slides
from gcnviz.lessons.checks import warnings
from gcnviz.nn.models import MODELS
from gcnviz.runs.result import Result
from gcnviz.runs.sweep import Sweep
from gcnviz.views.catalog import VIEWS
from gcnviz.views.compare.side_by_side import rivals
from tests.nn.small import small_graph

old_models = pytest.mark.parametrize(
    ("name", "part"), [("residual", {"skip": "residual"}), ("pairnorm", {"norm": "pair"})]
)


@old_models
def test_an_old_model_is_the_gcn_with_its_part_whatever_else_was_said_of_that(name, part):
    overruled = dict.fromkeys(part, "none") | {"bottleneck": True}
    assert Experiment(model=name.title(), depth=4, **overruled) == Experiment(depth=4, **part)
    assert name not in OPTIONS["model"].offered()


@old_models
def test_an_old_model_works_on_an_axis_in_a_pin_and_as_a_remedy(name, part):
    sweep = Sweep(Experiment(depth=4), {"model": ["gcn", name]}, seeds=1)
    assert sweep.experiments == [Experiment(depth=4), Experiment(depth=4, **part)]
    rows = sweep.to_csv([Result(), Result()]).splitlines()[1:]
    assert [row.split(",")[2] for row in rows] == ["gcn", name]
    assert rivals(Experiment(), (), f"model:{name}")[0].digest == Experiment(**part).digest
    assert VIEWS["accuracy"].values(Experiment(), {"models": name})["models"] == (name,)
    with pytest.raises(UserError, match="rule must be"):
        Experiment(rule=name)


def test_a_users_own_model_may_have_an_old_name(restored_tables, tmp_path):
    (file := tmp_path / "my.py").write_text("def residual(features, classes, depth): ...")
    gcnviz.load_plugin(file)
    assert Experiment(model="my-residual").architecture.is_opaque
    assert Experiment(model="residual") == Experiment(skip="residual")
    MODELS["residual"] = MODELS["jknet"]
    assert Experiment(model="residual").chosen == {"model": "residual"}


def test_a_graphs_first_name_opens_it_and_no_other():
    link, graph = {"graph": f"file-{small_graph().bytes_hash}"}, small_graph()
    assert Experiment.from_params(link, graph) == Experiment(graph)
    assert migration.link(link, None, [small_graph(sparse=True), graph]) == Experiment(graph).params
    with pytest.raises(UserError, match="own files"):
        Experiment.from_params(link, small_graph(sparse=True)).load_graph()


@pytest.mark.parametrize("link", [{"graph": "karate"}, {"graph": "barbell", "cut": "0-1"}], ids=str)
def test_old_edits_toggle_cells_of_the_piece_on_screen(link):
    before = Experiment.from_params(link).load_graph()
    params = migration.link(link | {"edits": "0-1,2-8"}, Experiment.from_params)
    after, nodes = Experiment.from_params(params).load_graph(), small_piece(before.original)
    toggled = (before.adjacency != after.adjacency).toarray()
    assert toggled.sum() == 4 and toggled[nodes[0], nodes[1]] and toggled[nodes[2], nodes[8]]


def step_of(view, settings, reveal, **more):
    return Step("Title", "Text.", view, "What?", "That.", settings, reveal=reveal, **more)


def headings(step):
    slide = slides.slide(
        {"old": Lesson("Old", (step,))}, slides.Place("old", 1, True), {}, lambda *_: {}
    )
    return slide["before"]["settings"], slide["now"]["settings"]


def test_a_lesson_that_reveals_old_edits_cuts_that_edge_and_says_so():
    step = step_of("laplacian", {"graph": "barbell"}, {"edits": "0-6"})
    assert step.scene(revealed=True).experiment.load_graph().components == 2
    assert headings(step) == ("Cut: none", "Cut: 0-6")
    assert not [text for text in warnings(Lesson("Old", (step,))) if "edits" in text]


def test_a_lesson_with_an_old_model_names_its_part_and_a_student_can_leave_it():
    stops = {"controls": ("model",), "stops": {"model": ("residual", "jknet")}}
    step = step_of("playground", {"depth": "4", "model": "residual"}, {"model": "gcn"}, **stops)
    assert headings(step) == ("Skip: Residual", "Skip: None")
    assert "residual" in controls.stops(step, True, "model")
    assert step.scene(False, {"model": "jknet"}).experiment.chosen == {"depth": 4, "model": "jknet"}
    assert step.scene(False, {"skip": "initial"}).experiment.chosen == {
        "depth": 4,
        "skip": "initial",
    }


def test_the_depth_charts_old_remedies_become_parts_only_where_that_is_the_same_run():
    old = {"models": "residual,gcnii,pairnorm"}
    assert migration.link(old, None)["models"] == "skip:residual,gcnii,norm:pair"
    for more in ({"model": "jknet"}, {"bottleneck": "true"}):
        assert migration.link(old | more, None) == old | more

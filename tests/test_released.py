"""What users stored, or wrote programs against, with any release, still means the same."""

import json
import shutil
from importlib import import_module
from urllib.parse import parse_qsl

import pytest

import gcnviz
from gcnviz.cli import main
from gcnviz.experiment import migration
from gcnviz.lessons import read_lessons
from gcnviz.lessons.checks import warnings


def test_each_link_trains_to_its_released_loss(released, real_data):
    expected = json.loads((released / "links.json").read_text())
    experiments = {link: gcnviz.Experiment.from_params(dict(parse_qsl(link))) for link in expected}
    found = {
        link: gcnviz.train(experiment.change(epochs=10, device="cpu")).history[-1].train_loss
        for link, experiment in experiments.items()
    }
    assert found == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize(
    ("name", "graphs"),
    [("built-in.json", []), ("own-graph.json", ["sample-edges.csv", "sample-nodes.csv"])],
)
def test_an_experiment_file_opens_with_every_setting(
    released, real_data, tmp_path, capsys, name, graphs
):
    words = ["train", "--experiment", str(released / name), "--save", str(tmp_path / name)]
    words += [word for graph in graphs for word in ("--graph", str(released / graph))]
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*words, "--no-findings"])
    assert "not the graph" not in capsys.readouterr().err
    old, new = (
        json.loads((folder / name).read_text())["settings"] for folder in (released, tmp_path)
    )
    if graphs:  # Saved again, it names the graph by a digest that covers its masks.
        del old["graph"]
    assert migration.link(old, None).items() <= new.items()


def test_a_lesson_is_read_and_shown(released, real_data, tmp_path):
    shutil.copy(released / "hubs.toml", tmp_path)
    (step,) = (lesson := read_lessons(tmp_path)["hubs"]).steps
    assert list(warnings(lesson)) == []
    experiment = step.scene(revealed=True).experiment
    assert (experiment.rule, experiment["depth"]) == ("sum", 32)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("nn.rules", "Rule"),
        ("runs.batch", "Batch"),
        ("runs.sweep", "Sweep"),
        ("runs.workers", "InProcess"),
        ("runs.cluster", "Cluster"),
        ("sweeps.paper", "Reproduction"),
    ],
)
def test_a_name_in_the_released_docs_is_where_its_code_lives(module, name):
    assert getattr(import_module(f"gcnviz.{module}"), name).__module__ == f"gcnviz.{module}"

"""Plugins: what a file defines, what saving it changes, and the commands that take one."""

import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import gcnviz
from gcnviz import Experiment, UserError
from gcnviz.cli import main
from gcnviz.diagnosis.evidence import Evidence, Stage
from gcnviz.diagnosis.examination import examining
from gcnviz.drawing import Note
from gcnviz.drawing.formula import in_words
from gcnviz.experiment import plugins
from gcnviz.experiment.definitions import TABLES
from gcnviz.exports.script import to_script
from gcnviz.runs.run import shared_run
from gcnviz.views import verdict
from tests.own_models.modules import PLUGIN, SMALL

QUICK = SMALL.change(epochs=3)
LAZY = """
from gcnviz.nn.rules import RULES, Rule
RULES["Lazy walk"] = Rule("Half and half.", "P H W", line=lambda L: (1, -0.5))
"""


@pytest.fixture
def file(tmp_path, restored_tables):
    (path := tmp_path / "my.py").write_text(PLUGIN)
    yield path
    sys.modules.pop("my_parts", None)


def losses(**settings):
    return shared_run(QUICK.change(**settings)).train().history


def test_models_and_rules_are_found_however_the_file_gives_them(file):
    more = """
from gcnviz.nn.models import MODELS
MODELS["Listed"] = lambda f, c, d: mine(f, c, d)
def GCN(features, classes, depth): return mine(features, classes, depth)
def build(a, b, c): return mine(a, b, c)
def _hidden(features, classes, depth): ...
def helper(a, b, c): ...
quarter = Rule("A quarter.", "P H W", line=lambda L: (1, -0.25))
"""
    file.write_text(PLUGIN + LAZY + more)
    plugin = plugins.plugin_at(file)
    assert sorted(plugin.names("model")) == ["build", "listed", "mine", "my-gcn"]
    assert sorted(plugin.names("rule")) == ["lazy-walk", "quarter"]
    assert set(TABLES["rule"]) - set(TABLES["rule"].built_in) == {"lazy-walk", "quarter"}
    assert losses(model="listed") == losses(model="my-gcn") != losses(model="gcn")
    assert in_words(Experiment(model="mine")) == "mine: A *plain* network."


def test_saving_gives_new_results_and_takes_away_what_is_gone(file):
    file.write_text(PLUGIN + LAZY + 'RULES["sum"] = RULES["mlp"]')
    plugin, before = plugins.plugin_at(file), losses(model="mine")
    assert losses(rule="sum") == losses(rule="mlp")
    plugin.refresh()
    assert plugin.version == 1
    file.write_text(PLUGIN.replace("F.relu", "F.silu"))
    plugin.refresh()
    assert losses(model="mine") != before
    assert TABLES["rule"] == TABLES["rule"].built_in


def test_a_module_beside_it_is_watched_too(file):
    parts = file.with_name("my_parts.py")
    parts.write_text("from torch import relu as act")
    file.write_text("from my_parts import act\n" + PLUGIN.replace("F.relu", "act"))
    plugin, before = plugins.plugin_at(file), losses(model="mine")
    parts.write_text("from torch import oops as act")
    plugin.refresh()
    assert "my_parts.py, line 1: ImportError" in plugin.error
    parts.write_text("from torch import tanh as act")
    plugin.refresh()
    assert losses(model="mine") != before


@pytest.mark.parametrize(
    ("ending", "error"),
    [("def (", "SyntaxError"), ("oops", "NameError"), ("raise SystemExit(3)", "SystemExit")],
)
def test_a_broken_file_gives_its_line_and_never_an_old_result(file, ending, error):
    file.write_text(good := PLUGIN + LAZY)
    plugin, before = plugins.plugin_at(file), losses(model="mine")
    file.write_text(good + ending)
    plugin.refresh()
    for settings in ({"model": "mine"}, {"rule": "lazy-walk"}):
        with pytest.raises(UserError, match=f"my.py, line {good.count(chr(10)) + 1}: {error}"):
            losses(**settings)
    file.write_text(good)
    plugin.refresh()
    assert not plugin.error and losses(model="mine") == before


def test_only_an_error_from_a_plugin_is_shown_to_viewers(file):
    file.write_text(LAZY.replace("-0.5", "1 / 0"))
    gcnviz.load_plugin(file)
    with pytest.raises(ZeroDivisionError) as own:
        losses(rule="lazy-walk")
    with pytest.raises(KeyError) as other:
        {}["secret"]
    assert plugins.fault_in_plugin(own.value).startswith("my.py, line 3: ZeroDivisionError")
    assert plugins.fault_in_plugin(other.value) == ""


def test_no_link_or_experiment_file_brings_code(file):
    file.write_text(f"open({str(mark := file.with_name('ran'))!r}, 'w').close()")
    for params in ({"plugin": str(file)}, {"model": str(file)}, {"rule": f"{file}:mine"}):
        with pytest.raises(UserError):
            Experiment.from_params(params)
        with pytest.raises(UserError):
            Experiment.from_json(json.dumps({"version": 1, "settings": params}))
    assert not mark.exists()


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main([*map(str, arguments), "--nodes", "200", "--epochs", "3"])
    return ended.value.code, *capsys.readouterr()


def test_train_and_sweep_take_a_plugin_and_write_predictions(file, capsys):
    file.write_text(PLUGIN + "print('hello')")
    table, saved = file.with_name("p.csv"), file.with_name("e.json")
    flags = "--plugin", file, "--json"
    own = "--model", "mine", "--predictions", table, "--save", saved, "--no-findings"
    code, out, _ = command(capsys, "train", *flags, *own)
    test = pd.read_csv(table).query("part == 'test'")
    accuracy = pytest.approx((test["class"] == test["predicted"]).mean())
    assert (code, json.loads(out)["accuracy"]) == (0, accuracy)
    code, out, _ = command(capsys, "sweep", *flags, "--model", "mine,gcn", "--seeds", 1)
    assert (code, json.loads(out)["cells"][0]["accuracy"]) == (0, accuracy)
    assert Experiment.from_json(saved.read_text()).model == "mine"


def test_the_command_and_the_app_say_which_matrix_a_plugin_was_given(file, capsys):
    file.write_text("from tests.own_models.modules import TakesMatrix")
    flags = "--plugin", file, "--model", "takesmatrix", "--epochs", 1, "--no-findings", "--json"
    code, out, err = command(capsys, "train", *flags)
    (told,) = json.loads(out)["warnings"]
    assert code == 0 and told in err and "adj was given the sparse normalised" in told
    steps = examining(shared_run(QUICK.change(model="takesmatrix")).train())
    evidence = next(step for step in steps if isinstance(step, Evidence))
    assert Note(told) in verdict.notes(replace(evidence, stage=Stage.COMPLETE)).notes


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (None, [], "There is no file"),
        ("x = 1", [], "defines no model and no rule"),
        ("\n\noops", [], "my.py, line 3: NameError"),
        (
            LAZY.replace("-0.5", "1 / 0"),
            ["--rule", "lazy-walk"],
            "my.py, line 3: ZeroDivisionError",
        ),
    ],
)
def test_a_command_says_what_is_wrong_with_a_plugin(file, capsys, content, flags, message):
    file.write_text(content) if content else file.unlink()
    code, _, err = command(capsys, "train", "--plugin", file, *flags)
    assert code == 2 and message in err


def test_the_exported_script_repeats_the_run_without_pytorch_geometric(file):
    gcnviz.load_plugin(file)
    experiment = QUICK.change(model="mine")
    script = "import sys; sys.modules['torch_geometric'] = None\n" + to_script(experiment)
    script += "gcnviz.inspect(run.network.model.module, run.graph)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=file.parent, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (
        f"test accuracy {gcnviz.train(experiment).accuracy:.4f}\n",
        "",
    )

"""Every command, as a user types it."""

import csv
import json
import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from gcnviz import train
from gcnviz.cli import COMMANDS, app, main, output
from gcnviz.data.downloads import Download
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, spelled
from gcnviz.experiment.settings import OPTIONS
from gcnviz.spectral import eigen
from gcnviz.sweeps import paper

QUICK = "--nodes 100 --epochs 10"
FILES = "--graph edges.csv --graph nodes.csv"


class Answer(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def gcnviz(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds a ring of 30 nodes, with two class columns."""
    monkeypatch.chdir(tmp_path)
    edges = "".join(f"n{i},n{(i + 1) % 30}\n" for i in range(30))
    nodes = "".join(f"n{i},[red]{i // 15}[/b],{'xyz'[i % 3]},{i / 7}\n" for i in range(30))
    Path("edges.csv").write_text("source,target\n" + edges)
    Path("nodes.csv").write_text("id,[/party],team,age\n" + nodes)
    monkeypatch.setattr(Download, "_download", offline)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return Answer(stop.value.code, *capsys.readouterr())

    return run


def offline(download, name, bar):
    raise UserError(f"{name} could not be downloaded.")


@pytest.fixture
def served(monkeypatch):
    """The arguments that Streamlit would have been given."""
    arguments = []
    monkeypatch.setattr(app, "_serve", arguments.extend)
    monkeypatch.setenv("GCNVIZ_LESSONS", "")
    return arguments


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def test_help_lists_every_command_without_importing_torch():
    line = [sys.executable, "-X", "importtime", "-m", "gcnviz", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert "torch" not in done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(gcnviz, command):
    answer = gcnviz(f"{command} --help")
    assert answer.code == 0
    if command in ("train", "sweep"):
        assert all(f"--{spelled(name)} " in answer.out for name in OPTIONS)


def test_info_gives_coras_facts(gcnviz, real_data):
    facts = gcnviz("info --graph cora --json").json
    counts = {"nodes": 2708, "edges": 5278, "features": 1433, "classes": 7, "labelled": 2708}
    assert facts.items() >= (counts | {"components": 78}).items()
    assert facts["homophily"] == pytest.approx(0.81, abs=0.005)
    assert facts["notes"]


def test_info_reads_files_or_their_folder_by_the_columns_named(gcnviz):
    assert gcnviz(f"info {FILES} --label team --json").json["classes"] == 3
    assert gcnviz("info --graph . --label team --features age --json").json["features"] == 1
    assert gcnviz("info --graph edges.csv --json").json["homophily"] is None


@pytest.mark.parametrize(
    "command", ["info", "spectrum", "train --epochs 2 --no-findings", "sweep --epochs 2 --seeds 1"]
)
def test_a_warning_is_on_stderr_and_in_the_json(gcnviz, command):
    line = f"{command} {FILES} --label team --json"
    clean = gcnviz(line)
    assert clean.json["warnings"] == [] and "Warning" not in clean.err
    Path("edges.csv").write_text(Path("edges.csv").read_text() + "n0,stray\n")
    answer = gcnviz(line)
    warning = answer.json["warnings"][0]
    assert warning == 'Kept 1 node with no row in nodes.csv: "stray".'
    assert answer.err.count(warning) == 1


@pytest.mark.parametrize(
    ("text", "flags", "edges"),
    [
        ("source,target,weight\na,b,1\nb,c,-2\nc,a,NA\nc,d,3\n", '--keep "positive"', 2),
        ("source,target,weight\na,b,1\nb,c,-2\nc,a,NA\nc,d,3\n", '--weight ""', 4),
        ("1 2 3\n2 3\n3 4 5\n4 5\n5 1 2\n", '--layout "adjacency-list"', 8),
        ("1 2 3\n2 3\n3 4 5\n4 5\n5 1 2\n", '--layout "edges"', 5),
    ],
)
def test_the_flags_that_a_refusal_offers_read_the_file(gcnviz, text, flags, edges):
    Path("own.txt").write_text(text)
    refused = gcnviz("info --graph own.txt")
    assert refused.code == 2 and flags in " ".join(refused.err.split())
    assert gcnviz(f"info --graph own.txt {flags} --json").json["edges"] == edges


def test_a_users_brackets_are_printed_as_they_are(gcnviz):
    Path("edges.csv").rename("[bold]edges.csv")
    answer = gcnviz("info --graph [bold]edges.csv --graph nodes.csv --label team")
    assert "[bold]edges" in answer.out.splitlines()[0]
    assert "[/party]" in answer.out


def test_train_gives_the_accuracy_of_the_python_call_for_each_seed(gcnviz):
    answer = gcnviz(f"train {QUICK} --rule symmetric --seed 4 --seeds 3 --json")
    base = Experiment(nodes=100, epochs=10, rule="symmetric")
    expected = {seed: train(base.change(seed=seed)).accuracy for seed in (4, 5, 6)}
    assert {run["seed"]: run["accuracy"] for run in answer.json["runs"]} == expected
    assert answer.json["accuracy"] == pytest.approx(np.mean(list(expected.values())))
    assert answer.json["std"] == pytest.approx(np.std(list(expected.values()), ddof=1))
    assert "Training" in answer.err


def test_a_run_that_overflows_gives_strict_json_with_a_finding(gcnviz):
    answer = gcnviz(f"train {QUICK} --rule sum --depth 64 --degree 30 --json").json
    assert answer["runs"][0]["diverged"]
    assert answer["findings"][0].keys() == {"kind", "evidence", "remedy"}


def test_a_remedy_in_json_or_as_flags_trains_to_its_stated_score(gcnviz):
    ill = "train --nodes 200 --epochs 40 --depth 12"
    remedy = gcnviz(f"{ill} --json").json["findings"][0]["remedy"]
    cured = train(Experiment.from_params(remedy["settings"]))
    assert cured.score("validation") == remedy["validation"]
    text = gcnviz(ill).out
    flags = re.search(rf"{re.escape(remedy['words'])}: validation .* \((.*)\)", text)[1]
    assert gcnviz(f"{ill} {flags} --json --no-findings").json["experiment"] == remedy["settings"]


def test_the_score_is_printed_before_the_diagnosis_starts(gcnviz, monkeypatch, capsys):
    printed = []

    def examined(run):
        printed.append(capsys.readouterr().out)

    monkeypatch.setattr("gcnviz.cli.work.diagnosis.examined", examined)
    gcnviz(f"train {QUICK}")
    assert "Test accuracy" in printed[0]


def test_json_has_null_for_what_is_not_finite(capsys):
    output.emit({"values": [float("nan"), {"most": float("inf")}, 1.5]})
    assert capsys.readouterr().out == '{"values": [null, {"most": null}, 1.5]}\n'


def test_a_saved_experiment_gives_the_same_run_and_flags_go_on_top(gcnviz):
    first = gcnviz("train --preset karate --epochs 20 --save run.json --json --no-findings").json
    assert first["experiment"].items() >= {"activation": "tanh", "epochs": "20"}.items()
    assert gcnviz("train --experiment run.json --json --no-findings").json == first


def test_a_saved_experiment_on_a_users_graph_needs_the_files(gcnviz):
    first = gcnviz(f"train {FILES} --label team --epochs 5 --save run.json")
    assert re.search(r"Test accuracy: \d+\.\d%", first.out)
    assert gcnviz(f"train {FILES} --experiment run.json").out == first.out
    assert json.loads(Path("run.json").read_text())["files"] == ["edges.csv", "nodes.csv"]
    assert "pass them with --graph" in gcnviz("train --experiment run.json").err
    Path("run.json").write_text(Path("run.json").read_text().replace('"team"', "[3]"))
    assert '"columns" must give names' in gcnviz(f"train {FILES} --experiment run.json").err


def test_an_experiment_from_before_a_question_was_asked_answers_it(gcnviz):
    Path("y.csv").write_text("id,class\n" + "".join(f"{n},{n % 3 - 1}\n" for n in range(30)))
    line = "train --graph e.csv --graph y.csv --epochs 2 --no-findings --json"
    Path("e.csv").write_text("".join(f"{n},{(n + 1) % 30}\n" for n in range(30)))
    assert '--unlabelled "-1"' in gcnviz(line).err
    first = gcnviz(f"{line} --unlabelled= --save run.json").json
    Path("run.json").write_text(Path("run.json").read_text().replace('"unlabelled": ""', ""))
    assert gcnviz(f"{line} --experiment run.json").json == first


def test_train_writes_a_page_that_replays(gcnviz):
    assert gcnviz("train --graph karate --epochs 2 --html run.html").code == 0
    assert "<script" in Path("run.html").read_text(encoding="utf-8")


def test_a_flag_with_no_effect_is_pointed_out(gcnviz):
    assert "--order has no effect" in gcnviz(f"train {QUICK} --order 3 --no-findings").err


def test_a_rings_spectrum_and_response_are_known_in_closed_form(gcnviz):
    answer = gcnviz("spectrum --graph edges.csv --rule symmetric --depth 3 --json").json
    expected = np.sort(1 - np.cos(2 * np.pi * np.arange(30) / 30))
    assert answer["exact"] is True
    assert answer["eigenvalues"] == pytest.approx(expected, abs=1e-9)
    assert answer["response"] == pytest.approx((1 - expected) ** 3, abs=1e-9)


@pytest.mark.parametrize(
    "flags",
    [
        "--rule chebyshev",
        "--rule spectral",
        "--skip residual --norm layer --depth 3",
        "--rule gat",
        "--rule gin",
        "--norm batch",
    ],
)
def test_spectrum_invents_no_response_for_what_is_learned(gcnviz, flags):
    assert gcnviz(f"spectrum --graph karate {flags} --json").json["response"] is None
    assert gcnviz(f"spectrum --graph karate {flags}").code == 0


@pytest.mark.parametrize("rule", ["renormalized", "sum"])
def test_a_large_graphs_spectrum_is_a_close_estimate_and_says_so(gcnviz, monkeypatch, rule):
    exact = gcnviz(f"spectrum --rule {rule} --json").json["eigenvalues"]
    monkeypatch.setattr(eigen, "MAX_EXACT_NODES", 500)
    answer = gcnviz(f"spectrum --rule {rule} --json").json
    estimated = answer["eigenvalues"]
    assert answer["exact"] is False
    assert estimated == sorted(estimated)
    assert len(estimated) == len(answer["response"])
    errors = estimated - np.quantile(exact, np.linspace(0, 1, len(estimated)))
    assert np.abs(errors).mean() < 0.01 * np.ptp(exact)
    assert "estimate" in gcnviz(f"spectrum --rule {rule}").out


def test_sweep_gives_a_cell_for_each_combination_and_resumes(gcnviz):
    line = f"sweep {QUICK} --rule mlp,chebyshev --model gcn,sgc --dropout 0,0.2 --seeds 2"
    cells = gcnviz(f"{line} --json --csv runs.csv").json["cells"]
    assert len(cells) == 8
    assert all(cell.keys() >= {"rule", "model", "depth", "accuracy", "std"} for cell in cells)
    assert all((cell["accuracy"] is None) == (cell["model"] == "sgc") for cell in cells)
    alone = gcnviz(f"train {QUICK} --rule mlp --dropout 0 --seeds 2 --json --no-findings").json
    assert (cells[0]["accuracy"], cells[0]["std"]) == (alone["accuracy"], alone["std"])
    assert len(list(csv.DictReader(Path("runs.csv").read_text().splitlines()))) == 16
    again = gcnviz(line)
    assert "Reused 8 runs" in again.err
    assert "The best validation accuracy" in again.out


def test_sweep_takes_a_list_of_graphs_or_one_graphs_files(gcnviz):
    named = gcnviz("sweep --graph karate,barbell --epochs 2 --seeds 1 --json").json["cells"]
    assert [(cell["graph"], cell["rank"]) for cell in named] == [("karate", 1), ("barbell", 1)]
    own = gcnviz(f"sweep {FILES} --label team --depth 1,2 --epochs 2 --seeds 1 --json").json
    assert [cell["depth"] for cell in own["cells"]] == [1, 2]


def test_the_command_that_advise_prints_trains_to_its_scores(gcnviz):
    line = f"advise {FILES} --label [/party] --epochs 2 --seed 3"
    answer = gcnviz(f"{line} --json").json
    best = answer["recommended"]
    assert best["settings"] in [each["settings"] for each in answer["tried"]]
    assert not any("test" in each for each in answer["tried"])
    trained = gcnviz(best["command"].removeprefix("gcnviz") + " --json --no-findings").json
    assert trained["experiment"] == best["settings"]
    assert [trained[part]["mean"] for part in ("validation", "test")] == [
        best["validation"],
        best["test"],
    ]
    text = gcnviz(line).out
    assert text.startswith(f"Use {best['words']}") and best["command"] in text


def test_reproduce_sets_each_figure_beside_the_published_one(gcnviz, real_data, monkeypatch):
    monkeypatch.setitem(paper.PROTOCOL, "epochs", 2)
    answer = gcnviz("reproduce --graph cora --seeds 1 --json").json
    keys = {"graph", "rule", "order", "accuracy", "std", "published"}
    assert all(cell.keys() >= keys for cell in answer["cells"] + answer["table2"])
    published = {(cell["rule"], cell["order"]): cell["published"] for cell in answer["cells"]}
    assert len(published) == len(answer["cells"]) == 7
    assert (published["chebyshev", 3], published["renormalized", None]) == (0.795, 0.815)
    assert "quoted from Kipf and Welling" in gcnviz("reproduce --graph cora --seeds 1").out


def test_fetch_says_where_the_files_are(gcnviz, real_data):
    answer = gcnviz("fetch cora karate")
    assert answer.out.splitlines() == [f"cora is in {real_data}", "karate needs no download."]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian", "No such command"),
        ("train --colour red", "No such option"),
        ("train --depth 65", "depth must be a whole number from 1 to 64, not '65'"),
        ("train --rule [/x]", "rule must be one of renormalized, "),
        ("train --seeds 0", "seeds must be"),
        ("train --seeds many", "--seeds"),
        ("train --model sgc --rule chebyshev --seeds 2", "cannot be combined"),
        ("train --preset best", "preset must be one of paper, pygcn, karate"),
        ("train --preset paper --experiment a.json", "not both"),
        ("train --experiment a.json", "a.json cannot be read"),
        ("train --experiment edges.csv", "edges.csv: This is not a gcnviz experiment file"),
        ("train --html missing/run.html", "run.html cannot be written"),
        ("train --graph edges.csv", "Training needs two classes"),
        ("info --graph corra", "no file or folder 'corra', and no graph of that name"),
        ("info --graph cora --graph edges.csv", "cora is a whole graph"),
        ("info --graph karate --label club", "--label says how to read files"),
        (f"info {FILES}", "Choose one with --label"),
        (f"info {FILES} --label colour", "colour"),
        ("spectrum --depth 0", "depth must be"),
        ("spectrum --model sgc --rule chebyshev", "cannot be combined"),
        ("sweep --depth 2,x", "not 'x'"),
        ("sweep --order 2,3", "order K has no effect on any cell"),
        ("sweep --depth 2,4 --seeds 100000", "200,000 runs would take about"),
        ("sweep --model sgc --rule chebyshev,polynomial", "cannot be combined"),
        ("sweep --csv .", "cannot be written"),
        *((f"advise --minutes {bad}", "from 0.1 to 60") for bad in ("0", "-1", "nan", "1e9")),
        ("advise --depth 4", "No such option"),
        ("advise --graph edges.csv", "Training needs two classes"),
        ("reproduce --graph karate", "The paper's graphs are"),
        ("reproduce --graph nell", "could not be downloaded"),
        ("fetch corra", "There is no graph 'corra'"),
        ("fetch nell", "could not be downloaded"),
        ("app --port 0", "--port"),
        ("app --lessons missing", "There is no folder missing"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(gcnviz, served, line, message):
    answer = gcnviz(line)
    assert (answer.code, answer.out) == (2, "")
    assert message in answer.err


def test_the_app_is_for_this_computer_alone_and_reports_to_nobody(gcnviz, served, port):
    answer = gcnviz(f"app --port {port} --no-browser")
    assert f"http://localhost:{port}, for this computer alone" in answer.out
    assert Path(served[1]).is_file()
    assert set(served) >= {
        "--server.address=localhost",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    }


def test_serving_a_class_gives_the_address_and_a_plain_warning(monkeypatch):
    monkeypatch.setattr(app, "_shared_hosts", lambda host: ["lectern.example"])
    share, warning = app.announcement("0.0.0.0", 8501)
    assert share == "Share this address: http://lectern.example:8501"
    assert warning.startswith("Anyone on the network can use")
    arguments = app.streamlit_arguments(Path("main.py"), "0.0.0.0", 8501)
    assert "--browser.serverAddress=lectern.example" in arguments
    assert "allowedHosts" not in str(arguments)
    arguments = app.streamlit_arguments(Path("main.py"), "localhost", 1, ["https://Hub.example/a"])
    assert {f"--server.allowedHosts={n}" for n in ("localhost", "hub.example")} < {*arguments}


def test_a_port_in_use_is_named(gcnviz, served):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        answer = gcnviz(f"app --host 127.0.0.1 --port {port} --no-browser")
    assert (answer.code, served) == (2, [])
    assert f"cannot listen at http://127.0.0.1:{port}" in answer.err


def test_lessons_are_checked_before_the_app_starts(gcnviz, served, port, monkeypatch):
    def refuse(folder):
        raise UserError("step 2 is wrong")

    line = f"app --port {port} --no-browser --lessons ."
    monkeypatch.setattr("gcnviz.lessons.read_lessons", refuse)
    assert (gcnviz(line).err, served) == ("Error: step 2 is wrong\n", [])
    monkeypatch.setattr("gcnviz.lessons.read_lessons", lambda folder: {})
    assert gcnviz(line).code == 0
    assert os.environ["GCNVIZ_LESSONS"] == str(Path.cwd().resolve())


def test_a_wheel_runs_the_app_that_it_ships(tmp_path, monkeypatch):
    shipped = tmp_path / "gcnviz" / "app" / "main.py"
    shipped.parent.mkdir(parents=True)
    shipped.touch()
    monkeypatch.setattr(app, "PACKAGE", tmp_path / "gcnviz")
    assert app.main_script() == shipped


@pytest.mark.parametrize("command", ["sweep --depth 2,4", "reproduce --graph cora"])
def test_a_missing_gpu_is_named_before_any_run_is_tried(command, real_data, monkeypatch, capsys):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(SystemExit, match=r"^2$"):
        main([*command.split(), "--device", "cuda"])
    assert capsys.readouterr().err.startswith("Error: No CUDA GPU")

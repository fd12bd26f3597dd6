import json
import random
from dataclasses import fields
from urllib.parse import parse_qsl, urlencode

import pytest

from gcnviz.data.catalog import GRAPHS
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import EDITS, OPTIONS
from gcnviz.nn.models import MODELS
from gcnviz.nn.settings import Settings
from tests.nn.small import small_graph

VERSION_1 = """{
  "format": "gcnviz-experiment",
  "version": 1,
  "settings": {
    "graph": "cora", "depth": 8, "rule": "random-walk", "model": "residual", "self-loop": 2.0,
    "propagating": 4, "hidden": 32, "learning-rate": 0.005, "dropout": 0.2, "weight-decay": 0.0,
    "decay-on": "all", "epochs": 300, "stopping": "patience", "patience": 50, "metric": "roc-auc",
    "init": "he", "activation": "elu", "bias": true, "normalize": false, "seed": 7,
    "classes": "given", "split": "per-class", "labels": 5, "device": "cpu"
  }
}"""
NUMBERS = [name for name, option in OPTIONS.items() if option.low is not None]


def random_experiments(count):
    draw = random.Random(0)

    def value(option):
        if option.group == EDITS:
            return draw.choice(["", option.allowed.split()[-1]])
        if option.low is None:
            return draw.choice(list(option.choices) or [True, False])
        between = draw.randint if isinstance(option.low, int) else draw.uniform
        return draw.choice([option.low, option.high, between(option.low, option.high)])

    for _ in range(count):
        values = {name: value(option) for name, option in OPTIONS.items() if draw.random() < 0.5}
        yield Experiment(**values | ({"graph": small_graph()} if draw.random() < 0.1 else {}))


def in_force(experiment):
    return {name: experiment[name] for name in OPTIONS}


def test_each_of_a_networks_settings_has_the_type_that_it_declares():
    typed = {field.name: field.type for field in fields(Settings) if field.name in OPTIONS}
    for experiment in random_experiments(20):
        assert {name: type(getattr(experiment.settings, name)) for name in typed} == typed


def test_links_and_files_give_back_every_setting():
    for experiment in random_experiments(150):
        link = dict(parse_qsl(urlencode(experiment.params)))
        for copy in (
            Experiment.from_params(link, experiment.data),
            Experiment.from_json(experiment.to_json(), experiment.data),
        ):
            assert in_force(copy) == in_force(experiment)
            assert (copy.digest, copy.data) == (experiment.digest, experiment.data)


def test_a_link_leaves_out_defaults_and_settings_without_effect():
    idle = {"order": 5, "alpha": 0.3, "patience": 3, "homophily": 0.1, "labels": 2}
    assert Experiment().params == {}
    assert Experiment("cora", depth=2, self_loop=2, **idle).params == {
        "graph": "cora",
        "self-loop": "2",
    }


def test_a_new_model_that_lists_a_setting_takes_it_from_no_other(monkeypatch):
    class Listing(MODELS["gcn"]):
        options = ("dropout", "alpha")

    monkeypatch.setitem(MODELS, "listing", Listing)
    assert Experiment(dropout=0.1, alpha=0.3).params == {"dropout": "0.1"}
    assert Experiment(model="listing", dropout=0.1, alpha=0.3).settings.alpha == 0.3


@pytest.mark.parametrize("rule", ["first-order", "chebyshev", "polynomial", "mlp", "sage", "gin"])
def test_root_weights_do_not_apply_to_a_rule_that_has_its_own(rule):
    assert Experiment(rule=rule, root=True).params == {"rule": rule}


def test_a_default_follows_the_model_but_a_chosen_value_stays():
    assert Experiment().change(model="appnp")["depth"] == 10
    assert Experiment(depth=2).change(model="appnp").params == {"depth": "2", "model": "appnp"}


@pytest.mark.parametrize("name", NUMBERS)
def test_a_wrong_number_is_named_with_its_range(name):
    option, spelled = OPTIONS[name], name.replace("_", "-")
    fraction = [option.low + 0.5] if isinstance(option.low, int) else []
    for wrong in (option.low - 1, option.high + 1, "nan", "inf", "", "two", True, [1], *fraction):
        with pytest.raises(UserError, match=f"^{spelled} must be a .*number from") as caught:
            Experiment.from_params({spelled: wrong})
        low, high = str(caught.value).split(" from ")[1].split(",")[0].split(" to ")
        assert (float(low), float(high)) == (option.low, option.high)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rule": "gnc"}, "rule must be one of renormalized, .*, not 'gnc'"),
        ({"bias": "maybe"}, "bias must be true or false, not 'maybe'"),
        ({"graph": None}, "graph must be one of communities, "),
        ({"layers": "3"}, "'layers' is not a setting. The settings are graph, depth, "),
        ({"data": "x"}, "'data' is not a setting"),
    ],
)
def test_a_wrong_word_is_named_with_those_allowed(params, message):
    with pytest.raises(UserError, match=message):
        Experiment.from_params(params)


def test_a_link_or_an_experiment_file_never_names_a_file(tmp_path, monkeypatch):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\n")
    monkeypatch.chdir(tmp_path)
    for name in ("edges.csv", "./edges.csv", str(tmp_path), "file-edges.csv", "file-../edges.csv"):
        with pytest.raises(UserError, match="graph must be one of"):
            Experiment.from_params({"graph": name})
        with pytest.raises(UserError, match="graph must be one of"):
            Experiment.from_json(json.dumps({"version": 1, "settings": {"graph": name}}))


def test_a_link_to_someones_own_graph_opens_with_that_graph_alone():
    link = Experiment(small_graph()).params
    assert link == {"graph": f"file-{small_graph().digest}"}
    assert Experiment.from_params(link, small_graph()).load_graph() is small_graph()
    for other in (None, small_graph(sparse=True)):
        with pytest.raises(UserError, match="Drop the same files on the Data page"):
            Experiment.from_params(link, other).load_graph()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_still_opens(encoding):
    experiment = Experiment.from_json(VERSION_1.encode(encoding))
    stored = json.loads(VERSION_1)["settings"] | {"model": "gcn", "skip": "residual"}
    for name, value in stored.items():
        assert experiment[name.replace("-", "_")] == value


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "3",
        b"\x89PNG\xff",
        VERSION_1[:-20],
        '{"version": 1}',
        '{"version": 1, "settings": [[1, 2]]}',
        '{"version": "one", "settings": {}}',
        '{"format": "another-program", "version": 1, "settings": {}}',
    ],
)
def test_another_kind_of_file_is_refused_as_such(content):
    with pytest.raises(UserError, match="not a gcnviz experiment file"):
        Experiment.from_json(content)


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(UserError, match=r"version 2.*Upgrade"):
        Experiment.from_json(VERSION_1.replace('"version": 1', '"version": 2'))


def test_released_defaults_never_change_since_links_omit_them():
    general = in_force(Experiment())
    assert general == {
        **{"graph": "communities", "nodes": 800, "degree": 6, "homophily": 0.75, "noise": 1},
        **{"classes": "given", "split": "per-class", "labels": 10, "seed": 0, "device": "auto"},
        **{"rule": "renormalized", "model": "gcn", "depth": 2, "propagating": 64, "self_loop": 1},
        **{"order": 2, "alpha": 0.1, "edge_dropout": 0.3, "hidden": 16, "bottleneck": False},
        **{"learning_rate": 0.01, "dropout": 0.5, "weight_decay": 5e-4, "decay_on": "first"},
        **{"norm": "none", "skip": "none", "root": False, "dense_ends": False, "center": False},
        **{"dropout_on": "ends", "left_power": 0.5, "right_power": 0.5, "heads": 8},
        **{"epochs": 200, "stopping": "off", "patience": 10, "metric": "accuracy"},
        **{"bias": False, "init": "glorot", "activation": "relu", "normalize": True},
        **{"shortcuts": 0, "cut": "", "join": "", "train_on": "", "relabel": ""},
    }

    def own_defaults(setting, names):
        found = {name: in_force(Experiment(**{setting: name})).items() for name in names}
        found = {
            name: dict(items - general.items() - {(setting, name)}) for name, items in found.items()
        }
        return {name: values for name, values in found.items() if values}

    assert own_defaults("model", MODELS) == {
        "gcnii": {"hidden": 32, "dropout": 0.6, "bias": True, "init": "uniform"},
        "sgc": {"learning_rate": 0.2, "dropout": 0, "weight_decay": 1e-5, "bias": True},
        "appnp": {"depth": 10, "hidden": 64, "bias": True},
        "gpr": {"depth": 10, "hidden": 64, "bias": True},
        "label-propagation": {"depth": 32},
    }
    public = {"split": "public"}
    small = "karate path ring grid star complete bipartite barbell pixels"
    assert own_defaults("graph", GRAPHS) == {
        **{name: {"labels": 1} for name in small.split()},
        **{"beacons": public, "bridges": public},
        "dozen": public | {"labels": 1},
        **dict.fromkeys(["cora", "citeseer", "pubmed"], public | {"labels": 20}),
        **dict.fromkeys(["texas", "wisconsin", "chameleon"], public),
        **dict.fromkeys(["minesweeper", "tolokers"], public | {"metric": "roc-auc"}),
        "nell": public | {"hidden": 64, "dropout": 0.1, "weight_decay": 1e-5, "labels": 1},
    }

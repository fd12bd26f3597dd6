"""What the menus offer, in which order, and in which words."""

from dataclasses import replace

import pytest

from gcnviz.choice import Choice
from gcnviz.data.downloads import Download
from gcnviz.drawing.formula import in_words
from gcnviz.experiment import Experiment
from gcnviz.experiment.option import Option
from gcnviz.experiment.settings import OPTIONS
from gcnviz.experiment.tables import Table
from gcnviz.nn.models import MODELS
from gcnviz.nn.rules import RULES, Rule
from gcnviz.views.compare import PAPER, SIDE_BY_SIDE, SWEEP

MENUS = [name for name, option in OPTIONS.items() if option.choices]


@pytest.mark.parametrize("name", MENUS)
def test_every_built_in_choice_has_a_title_of_its_own_and_a_short_line(name):
    option = OPTIONS[name]
    for choice in option.choices:
        described = option.describe(choice)
        assert described.title != choice and not described.title.endswith(f"({choice})")
        assert 0 < len(described.about) <= 90
    assert len({option.describe(choice).title for choice in option.choices}) == len(option.choices)


@pytest.mark.parametrize("name", MENUS)
def test_a_choice_can_be_typed_as_its_title_in_any_case_even_before_torch_is_loaded(
    name, monkeypatch
):
    option = OPTIONS[name]
    titles = [option.words(choice) for choice in option.choices]
    typed = option.split(",".join(titles).swapcase())
    assert [option.parse(name, text) for text in typed] == list(option.choices)
    monkeypatch.setattr(Table, "is_loaded", False)
    assert [option.parse(name, title) for title in titles] == list(option.choices)


def test_an_untitled_rule_is_offered_by_its_name_before_the_derivation(monkeypatch):
    monkeypatch.setitem(RULES, "lazy", Rule("Half and half.", "H W", lambda _: (1, -0.5)))
    assert OPTIONS["rule"].offered()[-5] == "lazy"
    assert OPTIONS["rule"].describe("lazy") == Choice("lazy", "Half and half.")
    assert in_words(Experiment(rule="lazy")) == "lazy: Half and half."


def test_a_subclass_of_a_model_does_not_take_its_parents_title(monkeypatch):
    class Mine(MODELS["gcn"]):
        about = "My own."

    monkeypatch.setitem(MODELS, "mine", Mine)
    assert OPTIONS["model"].describe("mine") == Choice("mine", "My own.")


def test_a_copy_of_a_rule_is_told_apart_by_its_name(monkeypatch):
    monkeypatch.setitem(RULES, "mine", replace(RULES["sum"]))
    assert OPTIONS["rule"].describe("mine").title == "Sum (mine)"


def test_a_table_of_plain_strings_is_shown_by_its_names():
    assert Option(choices={"one": "Its title"}).describe("one") == Choice("Its title")


@pytest.mark.parametrize("at_hand", [False, True])
def test_a_graph_is_marked_until_it_is_downloaded(monkeypatch, at_hand):
    monkeypatch.setattr(Download, "at_hand", lambda _: at_hand)
    assert OPTIONS["graph"].needs_download("cora") is not at_hand
    assert PAPER.knobs["graphs"].needs_download("cora") is not at_hand
    assert not OPTIONS["graph"].needs_download("karate")


def test_knobs_and_the_lead_use_the_same_titles():
    assert SIDE_BY_SIDE.knobs["rules"].words("gat") == "Attention (GAT)"
    assert SWEEP.knobs["across"].words("hidden") == "Width"
    assert in_words(Experiment(model="gpr")).startswith("Learned hops (GPR): ")

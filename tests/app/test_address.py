"""The URL holds the experiment: links set the widgets, and widgets edit the link."""

import pytest


def test_wrong_values_in_a_link_are_named_and_the_rest_is_used(visit):
    tab = visit("/?graph=karate&depth=900&rule=<b>x</b>&flavour=red")
    for words in ("from 1 to 64, not '900'", "'<b>x</b>'", "'flavour' is not a setting"):
        assert any(words in error for error in tab.says("error"))
    assert all("<b>" not in error.value for error in tab.app.error)
    assert tab.query == "graph=karate" and tab.is_playing
    tab.set("Rule", "sum")
    assert (tab.query, tab.says("error")) == ("graph=karate&rule=sum", [])


def test_a_link_to_a_model_that_names_a_part_shows_that_part_and_can_be_edited(visit):
    tab = visit("/?graph=karate&epochs=5&depth=4&model=residual&bottleneck=true")
    assert tab.widget("Skip").value == "residual" and "model=residual" in tab.query
    tab.set("Norm", "layer")
    assert any("LayerNorm" in text for text in tab.says("markdown") if text.startswith("$"))
    tab.set("Skip", "initial")
    assert tab.query == "graph=karate&depth=4&norm=layer&skip=initial&epochs=5"


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("Depth=4.0&GRAPH=Karate", "graph=karate&depth=4"),
        ("graph=karate&depth=2&rule=renormalized", "graph=karate"),
        ("graph=karate&learning_rate=1e-1&bias=yes", "graph=karate&learning-rate=0.1&bias=true"),
    ],
)
def test_a_link_is_rewritten_in_its_one_spelling(visit, given, written):
    tab = visit(f"/?{given}")
    assert (tab.query, tab.says("error")) == (written, [])


def test_a_setting_that_does_not_apply_leaves_the_link_and_comes_back(visit):
    tab = visit("/?graph=karate&rule=chebyshev&order=5")
    tab.set("Rule", "sum")
    assert tab.query == "graph=karate&rule=sum"
    tab.set("Rule", "chebyshev")
    assert tab.query == "graph=karate&rule=chebyshev&order=5"


def test_another_graph_drops_the_edits_the_node_and_the_pause_and_back_restores_them(visit):
    tab = visit(link := "/?graph=karate&cut=0-1&node=3&epoch=8&picture=tsne")
    tab.set("Graph", "ring")
    assert tab.query == "graph=ring&picture=tsne"
    assert "Your edits belong to the graph as it was" in tab.says("toast")[0]
    tab.go(link)
    assert f"/?{tab.query}" == link and tab.widget("Graph").value == "karate"


def test_the_presenter_switch_is_in_the_link(visit):
    tab = visit("/?graph=karate")
    tab.set("Presenter", True)
    assert tab.query == "graph=karate&presenter=true"


def test_a_view_that_does_not_exist_is_named(visit):
    tab = visit("/depth?graph=karate&view=nothing")
    assert "view must be one of" in tab.says("error")[0] and tab.query == "graph=karate"

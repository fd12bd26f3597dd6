"""The URL holds the experiment: links set the widgets, and widgets edit the link."""

from urllib.parse import parse_qsl

import pytest


def test_wrong_values_in_a_link_are_named_and_the_rest_is_used(visit):
    tab = visit("/?graph=karate&depth=900&rule=<b>x</b>&flavour=red")
    for words in ("from 1 to 64, not '900'", "'<b>x</b>'", "'flavour' is not a setting"):
        assert any(words in error for error in tab.says("error"))
    assert all("<b>" not in error.value for error in tab.app.error)
    assert tab.query == "graph=karate" and tab.is_playing
    tab.set("Layer type", "sum")
    assert (tab.query, tab.says("error")) == ("graph=karate&rule=sum", [])


def test_an_old_models_name_becomes_its_part_which_can_then_be_edited(visit):
    tab = visit("/?graph=karate&epochs=5&depth=4&model=Residual&bottleneck=true")
    assert tab.widget("Skip").value == "residual"
    assert (tab.query, tab.says("error")) == ("graph=karate&depth=4&skip=residual&epochs=5", [])
    tab.set("Skip", "initial")
    assert tab.query == "graph=karate&depth=4&skip=initial&epochs=5"


def test_the_laplacian_views_old_edits_become_the_experiments_or_are_named(visit):
    tab = visit("/spectrum?graph=barbell&edits=0-6,1-7")
    assert (tab.query, tab.says("error")) == ("graph=barbell&cut=0-6&join=1-7", [])
    tab.go("/spectrum?graph=barbell&edits=0-99")
    assert tab.query == "graph=barbell" and "not '0-99'" in tab.says("error")[0] and tab.is_playing


@pytest.mark.parametrize(
    ("query", "lesson"),
    [
        ("", None),
        ("step=2", "laplacian"),
        ("step=2&my-edits=0-1", "laplacian"),
        ("lesson=filters&step=2", "filters"),
    ],
)
def test_an_old_link_into_a_lesson_gets_its_name(visit, query, lesson):
    tab = visit(f"/lessons?{query}")
    assert dict(parse_qsl(tab.query)).get("lesson") == lesson
    assert tab.is_playing and not tab.says("error")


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
    tab.set("Layer type", "sum")
    assert tab.query == "graph=karate&rule=sum"
    tab.set("Layer type", "chebyshev")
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

"""Pins, and the settings that a sweep shows."""

from urllib.parse import unquote


def test_a_fifth_pin_asks_which_one_it_replaces(visit):
    tab = visit("/?graph=karate&pins=rule:sum;rule:mlp;rule:gin;rule:sage")
    tab.press("Pin for Compare")
    assert tab.widget("Keep all four") and tab.widget("Replace No edges \\(MLP\\)\\, depth 2")
    assert "mlp" in tab.query


def test_a_pinned_run_stays_in_the_link_while_the_settings_change(visit):
    tab = visit("/?graph=karate&rule=sum")
    tab.press("Pin for Compare")
    tab.press("Pin for Compare")
    assert "already pinned" in tab.says("toast")[0]
    tab.set("Layer type", "mlp")
    assert unquote(tab.query) == "graph=karate&rule=mlp&pins=rule:sum"


def test_a_sweep_shows_the_parts_that_it_holds_fixed(visit):
    tab = visit("/compare?view=sweep&norm=batch")
    assert tab.widget("Norm").value == "batch" and tab.widget("Layer type") is None

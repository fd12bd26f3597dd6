"""The depth slider, the graph that can be touched, and the link and history that follow."""

import re

import pytest
from playwright.sync_api import expect

import gcnviz
from benchmarks.driving import diagnosed, drag_depth, drawn, enter, picture, press
from gcnviz.views.depth_stops import STOPS
from tests.browser.playground import KARATE, ends_with, point_at_a_node


def steps_of_history(page):
    return page.evaluate("history.length")


@pytest.mark.firefox
def test_dragging_depth_needs_no_server_and_shows_each_depths_trained_network(visit):
    page = visit(KARATE, ahead=True)
    player = drawn(page, depths_ready="true")
    expect(page.get_by_role("slider", name="Depth")).to_have_count(1)
    runs = {d: gcnviz.train(gcnviz.Experiment("karate", epochs=10, depth=d)) for d in STOPS}
    best = [f"{run.score('validation'):.0%}" for run in runs.values()]
    expect(page.locator(".gv-stops span")).to_have_text(best)
    before, requests = steps_of_history(page), []
    page.on("request", lambda request: requests.append(request.url))
    for depth in (4, 64, 8):
        drag_depth(page, depth, release=False)
        drawn(page, depth=depth, epoch=runs[depth].reported, state="paused")
        expect(page.get_by_test_id("score")).to_contain_text(best[STOPS.index(depth)])
        expect(player.locator(".gv-notes p")).to_have_count(0)  # No verdict of another depth.
    assert requests == []
    page.mouse.up()
    ends_with(page, "depth=8&epochs=10")
    assert steps_of_history(page) == before + 1
    press(page, "Play")
    drawn(page, depth=8, state="playing")

    enter(page, "Any number of layers", 5)
    drawn(page, depth=5, state="paused")
    ends_with(page, "depth=5&epochs=10")
    page.go_back()
    drawn(page, depth=8, epoch=runs[8].reported)


def test_a_slow_graphs_stops_wait_to_be_asked_for_and_say_so(visit):
    page = visit(
        "/?graph=karate&epochs=2000&depth=1&stopping=paper&rule=chebyshev&order=10", ahead=True
    )
    drawn(page)
    expect(page.locator(".gv-stops span").last).to_have_text("not run")
    page.route("**/stop/**", lambda route: None)  # Its answer never comes.
    drag_depth(page, 3, release=False)
    expect(page.get_by_role("status").filter(has_text="Depth 3 is not ready")).to_be_visible()
    expect(page.get_by_test_id("player")).to_have_attribute("data-depth", "1")
    page.unroute_all(behavior="ignoreErrors")
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    drawn(page, depth=2, state="paused")


def test_the_colours_and_a_pause_are_in_the_link_but_no_steps_of_history(visit):
    page = visit(KARATE)
    diagnosed(page)
    before, seen = steps_of_history(page), {picture(page)}
    for colour in ("confidence", "activations"):
        page.get_by_label("Colour", exact=True).select_option(colour)
        expect(page.locator(".gv-graph .gv-title")).to_contain_text(colour)
        seen.add(picture(page))
    assert len(seen) == 3
    press(page, "Step back")
    for part in ("colour=activations", "epoch=8"):
        expect(page).to_have_url(re.compile(part))
    assert steps_of_history(page) == before
    page.reload()
    expect(drawn(page, epoch=8, state="paused")).to_contain_text("by activations")


def test_a_node_under_the_pointer_is_marked_in_the_graph_and_in_the_tsne(visit):
    page = visit(KARATE + "&epoch=10&picture=tsne")
    rings = drawn(page, epoch=10).locator(":is(.gv-graph, .gv-tsne) .gv-pointed:visible")
    node = point_at_a_node(page)
    expect(rings).to_have_count(2)
    ring = rings.last.bounding_box()
    page.mouse.move(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    expect(page.locator(".gv-tsne .gv-tip")).to_contain_text(re.compile(rf"^node {node}\b"))
    point_at_a_node(page)
    said = page.locator(".gv-graph .gv-tip").inner_text()
    page.locator(".gv-clock input").fill("0")  # The pointer stays where it is.
    expect(page.locator(".gv-graph .gv-tip")).not_to_have_text(said)
    page.mouse.move(0, 0)
    expect(rings).to_have_count(0)


def test_zooming_and_panning_choose_no_node(visit):
    page = visit(KARATE + "&epoch=10")
    drawn(page, epoch=10)
    whole = picture(page)
    point_at_a_node(page)
    page.mouse.wheel(0, -300)
    expect(page.get_by_role("button", name="Show all")).to_be_visible()
    near = picture(page)
    page.mouse.down()
    page.mouse.move(500, 500, steps=8)
    page.mouse.up()
    assert len({whole, near, picture(page)}) == 3
    press(page, "Show all")
    expect(page.get_by_role("button", name="Show all")).to_be_hidden()
    assert picture(page) == whole and "node=" not in page.url


def test_back_after_a_click_that_changes_the_page_returns_in_one_step(visit):
    page = visit("/depth?graph=karate&depth=3&epochs=5&view=layers")
    at = drawn(page, state="paused").get_attribute("data-at")
    drawn(page).locator(".gv-strip").get_by_role("button", name="layer 1").click()
    ends_with(page, f"/?graph=karate&depth=3&epochs=5&layer=1&epoch={at}")
    page.go_back()
    expect(page.get_by_text("How well the classes can still be read")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/depth\?.*view=layers"))
    assert page.get_by_test_id("stAlert").count() == 0


def test_the_confusion_matrix_counts_the_nodes_that_have_no_answer(visit):
    run = gcnviz.train(gcnviz.Experiment("beacons", epochs=1))
    page = visit("/?graph=beacons&epochs=1")
    drawn(page, state="paused")
    page.get_by_label("Confusion matrix").check()
    expect(page.locator(".gv-confusion")).to_contain_text("no answer")
    counts = map(int, page.locator(".gv-confusion button").all_inner_texts())
    assert sum(counts) == (run.graph.labels >= 0).sum() - len(run.split.train)


def test_coras_key_and_matrix_are_whole_on_a_projector(visit, real_data):
    page = visit("/?graph=cora&epochs=2", 1024, 768)
    expect(drawn(page).get_by_text("Neural Networks")).to_be_visible()
    page.get_by_label("Confusion matrix").check()
    expect(page.locator(".gv-confusion button")).to_have_count(49)
    for part in (".gv-confusion", ".gv-legend", ".gv-switches"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

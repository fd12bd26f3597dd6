"""The depth slider, the graph that can be touched, and the link and history that follow."""

import re

import pytest
from playwright.sync_api import expect

import gcnviz
from benchmarks.driving import diagnosed, drag_depth, drawn, enter, find_node, picture, press
from gcnviz.views.depth_stops import STOPS

KARATE = "/?graph=karate&epochs=10"


def ends_with(page, query):
    expect(page).to_have_url(re.compile(re.escape(query) + "$"))


def steps_of_history(page):
    return page.evaluate("history.length")


def point_at_a_node(page):
    """The number of the first node that the pointer meets on its way down the picture."""
    box, tip = page.locator(".gv-wide canvas").bounding_box(), page.locator(".gv-wide .gv-tip")
    for y in range(60, int(box["height"]), 12):
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + y)
        if tip.is_visible():
            return tip.inner_text().split()[1]
    raise AssertionError("There is no node on the picture's middle line.")


@pytest.mark.firefox
def test_dragging_depth_needs_no_server_and_shows_each_depths_trained_network(visit):
    page = visit(KARATE, ahead=True)
    player = drawn(page, depths_ready="true")
    expect(page.get_by_role("slider", name="Depth")).to_have_count(1)
    runs = {d: gcnviz.train(gcnviz.Experiment("karate", epochs=10, depth=d)) for d in STOPS}
    best = [f"{run.score('validation'):.0%}" for run in runs.values()]
    expect(page.locator(".gv-stops span")).to_have_text(best)
    printed = {depth: f"{run.history[10].validation_score:.0%}" for depth, run in runs.items()}
    before, requests = steps_of_history(page), []
    page.on("request", lambda request: requests.append(request.url))
    for depth in (4, 64, 8):
        drag_depth(page, depth, release=False)
        drawn(page, depth=depth, epoch=10, state="paused")
        expect(player.locator(".gv-status")).to_contain_text(printed[depth])
        expect(player.locator(".gv-notes p")).to_have_count(0)  # No verdict of another depth.
    assert requests == []
    page.mouse.up()
    ends_with(page, "depth=8&epochs=10")
    assert steps_of_history(page) == before + 1
    press(page, "Play")
    drawn(page, depth=8, state="playing")

    enter(page, "Any number of layers", 5)
    drawn(page, depth=5, epoch=10)
    ends_with(page, "depth=5&epochs=10")
    page.go_back()
    drawn(page, depth=8, epoch=10)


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


def test_the_picture_its_colours_and_a_pause_are_in_the_link_but_no_steps_of_history(visit):
    page = visit(KARATE)
    diagnosed(page)
    before, seen = steps_of_history(page), {picture(page)}
    for colour in ("confidence", "activations"):
        page.get_by_label("Colour", exact=True).select_option(colour)
        expect(page.locator(".gv-wide .gv-title")).to_contain_text(colour)
        seen.add(picture(page))
    assert len(seen) == 3
    press(page, "t-SNE")
    press(page, "Step back")
    for part in ("picture=tsne", "colour=activations", "epoch=8"):
        expect(page).to_have_url(re.compile(part))
    assert steps_of_history(page) == before
    page.reload()
    expect(drawn(page, epoch=8, state="paused")).to_contain_text("alike nodes lie together")


def test_a_node_is_inspected_at_the_players_epoch_edited_and_restored(visit):
    page = visit(KARATE)
    diagnosed(page)
    node = point_at_a_node(page)
    page.mouse.down()
    page.mouse.up()
    inspector, caption = page.get_by_test_id("inspector"), page.locator(".gv-wide .gv-caption")
    expect(inspector).to_contain_text(f"Node {node} at epoch 10")
    press(page, "Step back")
    expect(inspector).to_contain_text(f"Node {node} at epoch 8")

    find_node(page, 16)
    expect(caption).to_contain_text("Node 16 reaches 6 of 34 nodes")
    press(page, "Cut or add an edge")
    find_node(page, 6)
    ends_with(page, "cut=6-16&node=16")
    expect(caption).to_contain_text("changed from the unedited run. Node 16 reaches 5 of 34")
    drawn(page, epoch=10, state="paused")
    page.get_by_label("Give it a wrong class").select_option(label="Officer")
    ends_with(page, "cut=6-16&train-on=16&relabel=16%3A1&node=16")
    expect(inspector).to_contain_text("its class is Mr. Hi, it is taught as Officer")
    press(page, "Undo")
    ends_with(page, "cut=6-16&node=16")
    find_node(page, 99)
    expect(page.get_by_text("numbered from 0 to 33")).to_be_visible()

    page.get_by_role("link", name="Spectrum").click()
    page.get_by_role("radio", name="Eigenvectors").click()
    expect(page.get_by_text("Edited: cut 6–16")).to_be_visible()
    press(page, "Undo")
    expect(page).not_to_have_url(re.compile("cut="))


def test_undo_takes_the_last_edit_back_even_after_back_has_restored_it(visit):
    page = visit(KARATE + "&node=16")
    drawn(page)
    press(page, "Train on it")
    ends_with(page, "train-on=16&node=16")
    expect(page.get_by_role("button", name="Stop training on it")).to_be_visible()
    press(page, "Cut or add an edge")
    find_node(page, 6)
    for _ in range(2):
        expect(page.get_by_text("Edited: cut 6–16, training on 16")).to_be_visible()
        ends_with(page, "cut=6-16&train-on=16&node=16")
        press(page, "Undo")
        ends_with(page, "epochs=10&train-on=16&node=16")
        expect(page.get_by_text("Edited: training on 16")).to_be_visible()
        page.go_back()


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
    drawn(page).locator(".gv-strip").get_by_role("button", name="layer 1").click()
    ends_with(page, "/?graph=karate&depth=3&epochs=5&layer=1")
    page.go_back()
    expect(page.get_by_text("How well the classes can still be read")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/depth\?.*view=layers"))
    assert page.get_by_test_id("stAlert").count() == 0


def test_coras_key_and_matrix_are_whole_on_a_projector(visit, real_data):
    page = visit("/?graph=cora&epochs=2", 1024, 768)
    expect(drawn(page).get_by_text("Neural Networks")).to_be_visible()
    page.get_by_label("Confusion matrix").check()
    expect(page.locator(".gv-confusion button")).to_have_count(49)
    for part in (".gv-confusion", ".gv-legend", ".gv-switches"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

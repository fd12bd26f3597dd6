"""The inspector of one node, and the edits that it offers."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.driving import diagnosed, drawn, find_node, press
from gcnviz import Experiment, train
from gcnviz.arithmetic.working import working
from tests.browser.playground import KARATE, ends_with, point_at_a_node

RUN = Experiment("karate", epochs=10)
EDGES = "edges => edges.map(e => [+e.dataset.coefficient, +e.getAttribute('stroke-width')])"


def edit(page, words):
    page.locator(".gv-edits summary").click()
    press(page, words)


def test_a_node_is_inspected_at_the_players_epoch_edited_and_restored(visit):
    page, run = visit(KARATE), train(RUN)
    page.emulate_media(reduced_motion="no-preference")
    diagnosed(page)
    node = point_at_a_node(page)
    page.mouse.down()
    page.mouse.up()
    inspector, caption = page.get_by_test_id("inspector"), page.locator(".gv-graph .gv-caption")
    expect(inspector).to_contain_text(f"Node {node} at epoch 10")
    press(page, "Step back")
    expect(inspector).to_contain_text(f"Node {node} at epoch 8")
    press(page, "Pause the messages")
    expect(page.get_by_role("button", name="Resume the messages")).to_be_visible()
    page.locator(".gv-landmark").click()
    expect(inspector).to_contain_text(f"Node {node} at epoch {run.reported}")

    find_node(page, 16)
    expect(caption).to_contain_text("Node 16 reaches 6 of 34 nodes")
    expect(inspector).to_contain_text("Node 16 gets a message")
    edit(page, "Cut or add an edge")
    find_node(page, 6)
    ends_with(page, "cut=6-16&node=16")
    expect(caption).to_contain_text("changed from the unedited run. Node 16 reaches 5 of 34")
    drawn(page, state="paused")
    page.locator(".gv-edits summary").focus()
    for _ in range(3):  # Moving through the edits makes none.
        page.keyboard.press("ArrowDown")
    expect(page.get_by_role("button", name="Give it a wrong class: Officer")).to_be_focused()
    ends_with(page, "cut=6-16&node=16")
    page.keyboard.press("Enter")
    ends_with(page, "cut=6-16&train-on=16&relabel=16%3A1&node=16")
    expect(inspector).to_contain_text("its class is Mr. Hi, it is taught as Officer")
    expect(page.locator(".gv-edits summary")).to_be_focused()
    edit(page, "Undo its class")
    ends_with(page, "cut=6-16&node=16")
    find_node(page, 99)
    expect(page.get_by_text("numbered from 0 to 33")).to_be_visible()

    page.get_by_role("link", name="Spectrum").click()
    page.get_by_role("radio", name="Eigenvectors").click()
    expect(page.get_by_text("Edited: cut 6–16")).to_be_visible()
    press(page, "Undo")
    expect(page).to_have_url(re.compile("cut=6-16&train-on=16&relabel="))


def test_undo_takes_the_last_edit_back_even_after_back_has_restored_it(visit):
    page = visit(KARATE + "&node=16")
    drawn(page)
    edit(page, "Train on it")
    ends_with(page, "train-on=16&node=16")
    edits = page.locator(".gv-edits")
    expect(edits).to_contain_text("Stop training on it")
    edit(page, "Give it a wrong class: Officer")
    expect(edits).to_contain_text("Undo its class")
    edit(page, "Undo its class")  # It was a training node before, and stays one.
    expect(edits).to_contain_text("Stop training on it")
    ends_with(page, "train-on=16&node=16")
    edit(page, "Cut or add an edge")
    find_node(page, 6)
    for _ in range(2):
        expect(page.get_by_text("Edited: cut 6–16, training on 16")).to_be_visible()
        ends_with(page, "cut=6-16&train-on=16&node=16")
        press(page, "Undo")
        ends_with(page, "epochs=10&train-on=16&node=16")
        expect(page.get_by_text("Edited: training on 16")).to_be_visible()
        page.go_back()


def test_on_a_phone_with_reduced_motion_the_finished_messages_are_in_sight_and_true(visit):
    page, run = visit(KARATE + "&layer=2&epoch=10", 390, 844), train(RUN)
    page.emulate_media(reduced_motion="reduce")
    drawn(page, epoch=10)
    find_node(page, 4)
    inspector, menu = page.get_by_test_id("inspector"), page.get_by_label("Layer shown")
    expect(inspector.locator(".gv-told")).to_contain_text("class scores")
    expect(inspector).to_be_in_viewport(ratio=0.95)
    expect(inspector.locator(".gv-moving:visible, .gv-later, table")).to_have_count(0)
    work = working(run, 10, 2, 4)
    shares, widths = zip(*inspector.locator(".gv-edge").evaluate_all(EDGES), strict=True)
    assert sorted(shares) == pytest.approx(sorted(work.coefficients[0]))
    assert [w / max(widths) for w in widths] == pytest.approx([s / max(shares) for s in shares])
    cells = inspector.locator("[data-result]").last.locator("i")
    titles = cells.evaluate_all("cells => cells.map(cell => cell.title)")
    scores = [float(title.split()[-1].replace("−", "-")) for title in titles]
    assert scores == pytest.approx(work.output, rel=0.05)

    menu.press("ArrowUp")
    expect(inspector.locator(".gv-told")).to_contain_text("new embedding")
    expect(menu).to_be_focused()
    inspector.get_by_text("The exact numbers").click()
    expect(inspector.get_by_text("Layer 1, first")).to_be_in_viewport()

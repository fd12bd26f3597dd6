import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import gcnviz
from benchmarks.driving import (
    choose,
    diagnosed,
    drag_depth,
    drawn,
    picture,
    press,
    slider,
    titled,
    to_the_end,
)
from gcnviz.diagnosis.layer_measures import dead_units
from gcnviz.exports.tables import predictions_csv


def spread(page):
    words = page.get_by_test_id("tsne").locator("details p").text_content()
    return float(re.search(r"Here that is (\S+)\.$", words)[1])


def test_the_first_screen_trains_scrubs_and_collapses_with_depth(visit):
    run, page = gcnviz.train(), visit(charts=True)
    player, score = drawn(page, depth=2, state="playing"), page.get_by_test_id("score").locator("b")
    network, verdict = page.get_by_test_id("network"), player.locator(".gv-notes p").first
    player.evaluate("player => (player.querySelector('canvas').dataset.first = 'yes')")
    to_the_end(page)
    expect(player.get_by_role("heading")).to_contain_text("community from 50 labelled nodes")
    expect(score).to_have_text(best := f"{run.score('validation'):.0%}")
    expect(verdict).to_contain_text(f"No fault found It scores {best}")
    expect(player.get_by_text(f"test accuracy {run.accuracy:.1%}")).to_be_hidden()
    expect(player).to_contain_text(f"test accuracy {run.accuracy:.1%}")
    expect(player).to_contain_text("(1 − λ)²")
    expect(network.locator("[data-dead]")).to_have_count(dead_units(run, 200)[0][0])
    assert page.get_by_test_id("stMain").evaluate("page => page.scrollHeight") <= 900
    trained, apart = picture(page), spread(page)

    page.locator(".gv-clock input").fill("0")
    drawn(page, epoch=0, state="paused")
    assert picture(page) != trained
    press(page, "Step forward")
    moving = f"{run.history[1].validation_score:.0%}"
    expect(drawn(page, epoch=1).locator(".gv-curves")).to_contain_text(moving)
    expect(score).to_have_text(best)

    drag_depth(page, 16)
    drawn(page, depth=16)
    expect(verdict.locator("b")).to_have_text("Fails to train")
    expect(network).to_contain_text("The network has 16 layers")
    assert spread(page) < apart / 20
    assert page.url.endswith("/?depth=16")
    assert page.locator("canvas[data-first]").count() == 1  # Nothing was mounted again.

    diagnosed(page)
    assert page.get_by_test_id("stMain").evaluate("page => page.scrollHeight") <= 900
    remedy = verdict.get_by_role("button")
    before, after = re.findall(r"\d+%", remedy.inner_text())
    expect(score).to_have_text(before)
    slider(page, "Depth").focus()
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(remedy).to_be_focused()
    remedy.click()
    expect(player).to_contain_text(f"validation rose to {after}, from {before}")
    expect(score).to_have_text(after)
    expect(network.locator("[data-skip]")).to_have_count(14)
    page.go_back()
    expect(page.get_by_role("combobox", name="Norm", exact=True)).to_have_value(titled("None"))

    page.get_by_text("Evidence and other remedies").click()
    press(page, "Show over-smoothing alone, at depth 32")
    expect(verdict.locator("b")).to_have_text("Over-smoothed")
    for part in (".gv-stops [aria-current=true]", ".gv-scores [aria-current=true]"):
        expect(page.locator(part).first).to_contain_text(score.inner_text())
    probe = page.get_by_role("link", name="the probe")
    probed = re.search(r"\d+%", probe.inner_text())[0]
    probe.click()
    expect(drawn(page, at=32)).to_contain_text(probed)


def test_the_best_epoch_is_marked_and_its_matrix_is_that_of_the_predictions_and_selects_nodes(
    visit,
):
    run = gcnviz.train()
    assert run.reported not in run.schedule
    page = visit()
    to_the_end(page)
    page.get_by_label("Confusion matrix").check()
    expect(page.locator(".gv-confusion")).to_contain_text("Epoch 200")
    press(page, f"Best epoch: {run.reported}")
    drawn(page, epoch=run.reported)
    table = pd.read_csv(io.StringIO(predictions_csv(run))).query("part != 'train'")
    counts = pd.crosstab(table["class"], table["predicted"]).to_numpy().ravel()
    expect(page.locator(".gv-confusion button")).to_have_text(list(map(str, counts)))
    expect(page).not_to_have_url(re.compile("epoch"))
    press(page, "Step forward")
    drawn(page, epoch=min(epoch for epoch in run.schedule if epoch > run.reported))

    whole, cell = picture(page), page.locator(".gv-confusion button").first
    cell.click()
    expect(cell).to_have_attribute("aria-pressed", "true")
    assert picture(page) != whole
    page.get_by_test_id("network").get_by_role("button", name="Layer 2").click()
    expect(page.get_by_test_id("tsne")).to_contain_text("t-SNE of the output")


def test_a_refused_run_says_why_and_the_next_one_plays(visit):
    page = visit("/?graph=karate&rule=chebyshev&model=sgc&epochs=3")
    expect(page.locator("[data-state=error]")).to_contain_text("cannot be combined")
    choose(page, "Layer type", "Symmetric, no loops")
    drawn(page, state="paused")


@pytest.mark.firefox
def test_a_menus_title_of_several_words_stays_on_one_line(visit):
    page = visit("/?graph=karate&epochs=1")
    drawn(page)
    page.get_by_role("combobox", name="Layer type", exact=True).click()
    rows = [page.get_by_role("option").filter(has_text=titled(t)) for t in ("Sum", "Degree powers")]
    one, other = (row.bounding_box()["height"] for row in rows)
    assert other == pytest.approx(one, abs=1)


def test_an_impatient_user_ends_at_the_last_choice(visit):
    page = visit("/?graph=karate&epochs=30")
    drawn(page)
    for depth in (48, 8):
        drag_depth(page, depth)
    drag_depth(page, 64, release=False)
    page.wait_for_timeout(600)
    assert "depth=64" not in page.url  # It is still held.
    page.mouse.up()
    drag_depth(page, 6)
    expect(page).to_have_url(re.compile("depth=6&"))
    for name in ("Spectrum", "Depth", "Playground"):
        page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator(".gv-stops [aria-current=true] b")).to_have_text("6")
    drawn(page, depth=6)


def test_a_presenter_drives_the_player_by_keyboard(visit):
    page = visit("/?depth=16", 1024, 768)
    remedy = page.locator(".gv-notes p").first.get_by_role("button")
    page.get_by_role("combobox", name="Speed").select_option("0.25")
    page.get_by_text("Presenter").click()
    expect(page).to_have_url(re.compile("presenter"))
    drawn(page, state="playing")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    page.keyboard.press("Space")
    epoch = drawn(page, state="paused").get_attribute("data-epoch")
    assert "presenter=true" in page.url  # Space went to the player, not to the clicked switch.
    page.keyboard.press("ArrowRight")
    expect(drawn(page)).not_to_have_attribute("data-epoch", epoch)
    page.keyboard.press("ArrowLeft")
    drawn(page, epoch=epoch)
    for part in (remedy, *map(page.get_by_test_id, ("score", "network", "graph", "tsne"))):
        expect(part).to_be_in_viewport(ratio=1)


def test_a_phone_needs_no_sideways_scrolling(visit):
    page = visit("/?epochs=3", 390, 800, charts=True, color_scheme="dark", has_touch=True)
    drawn(page)
    assert page.get_by_test_id("stMain").evaluate("page => page.scrollWidth") <= 390
    assert page.get_by_test_id("graph").bounding_box()["width"] > 320
    for part in (".gv-stops", ".gv-notes"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.mouse.move(5, 400)
    page.mouse.wheel(0, 3000)
    expect(page.get_by_role("button", name="Export")).to_be_in_viewport()
    expect(page.get_by_test_id("stHeader")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_test_id("stSlider").filter(has_text="Depth")).to_be_in_viewport()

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
from gcnviz.exports.tables import predictions_csv


def spread(page):
    return float(page.get_by_text(re.compile(r"^spread ")).inner_text().split()[1])


def test_the_first_screen_trains_scrubs_and_collapses_with_depth(visit):
    page = visit(charts=True)
    player = drawn(page, depth=2, state="playing")
    player.evaluate("player => (player.querySelector('canvas').dataset.first = 'yes')")
    to_the_end(page)
    expect(player).to_contain_text(f"test accuracy {gcnviz.train().accuracy:.1%}")
    expect(player).to_contain_text("no fault found")
    expect(player).to_contain_text("(1 − λ)²")
    assert page.get_by_test_id("stMain").evaluate("page => page.scrollHeight") <= 900
    trained, apart = picture(page), spread(page)

    page.locator(".gv-clock input").fill("0")
    drawn(page, epoch=0, state="paused")
    assert picture(page) != trained
    press(page, "Step forward")
    expect(drawn(page, epoch=1)).to_contain_text("validation")

    drag_depth(page, 16)
    drawn(page, depth=16, epoch=200)
    expect(player.locator(".gv-notes b").first).to_have_text("fails-to-train")
    assert spread(page) < apart / 100
    assert page.url.endswith("/?depth=16")
    assert page.locator("canvas[data-first]").count() == 1  # Nothing was mounted again.

    other = visit("/?depth=16&picture=tsne&epoch=200")
    expect(to_the_end(other)).to_contain_text(player.locator(".gv-status").inner_text())
    expect(other.get_by_text("Collapsed to one spot")).to_be_visible()
    assert spread(other) == spread(page)
    other.close()

    diagnosed(page)
    assert page.get_by_test_id("stMain").evaluate("page => page.scrollHeight") <= 900
    remedy = page.get_by_role("button", name="Add BatchNorm: validation")
    before, after = re.findall(r"\d+%", remedy.inner_text())
    slider(page, "Depth").focus()
    for _ in range(6):
        page.keyboard.press("Tab")
    expect(page.locator(".gv-notes button:focus")).to_contain_text("→")
    remedy.click()
    expect(page).to_have_url(re.compile("norm=batch"))
    expect(player).to_contain_text(f"validation rose to {after}, from {before}")
    page.go_back()
    expect(page.get_by_role("combobox", name="Norm", exact=True)).to_have_value(titled("None"))

    press(page, "Show over-smoothing alone, at depth 32")
    expect(player.locator(".gv-notes b").first).to_have_text("over-smoothed")
    bar = page.locator(".gv-stops [aria-current=true]").inner_text()
    expect(page.locator(".gv-scores [aria-current=true]").first).to_contain_text(
        re.search(r"\d+%", bar)[0]
    )
    probe = page.get_by_role("link", name="a linear probe")
    score = probe.inner_text().split()[-1]
    probe.click()
    expect(drawn(page, at=32)).to_contain_text(f"probe {score}")


def test_the_scored_epoch_is_marked_and_its_matrix_is_that_of_the_predictions_and_selects_nodes(
    visit,
):
    run = gcnviz.train()
    assert run.reported not in run.schedule
    page = visit()
    player = to_the_end(page)
    page.get_by_label("Confusion matrix").check()
    expect(player).to_contain_text(f"validation accuracy {run.history[200].validation_score:.0%}")
    expect(page.locator(".gv-confusion")).to_contain_text("Epoch 200")
    press(page, f"Scored at epoch {run.reported}: test accuracy {run.accuracy:.1%}")
    drawn(page, epoch=run.reported)
    table = pd.read_csv(io.StringIO(predictions_csv(run))).query("part != 'train'")
    counts = pd.crosstab(table["class"], table["predicted"]).to_numpy().ravel()
    expect(page.locator(".gv-confusion button")).to_have_text(list(map(str, counts)))
    expect(page).to_have_url(re.compile(f"epoch={run.reported}$"))
    page.reload()
    drawn(page, epoch=run.reported)
    press(page, "Step forward")
    drawn(page, epoch=min(epoch for epoch in run.schedule if epoch > run.reported))

    whole, cell = picture(page), page.locator(".gv-confusion button").first
    page.get_by_label("Confusion matrix").check()
    cell.click()
    expect(cell).to_have_attribute("aria-pressed", "true")
    assert picture(page) != whole
    page.locator(".gv-strip").get_by_role("button", name="output").click()
    expect(page.get_by_text("Coloured by activations (output)")).to_be_visible()


def test_a_refused_run_says_why_and_the_next_one_plays(visit):
    page = visit("/?graph=karate&rule=chebyshev&model=sgc&epochs=3")
    expect(page.locator("[data-state=error]")).to_contain_text("cannot be combined")
    choose(page, "Rule", "Symmetric, no loops")
    drawn(page, state="paused")


@pytest.mark.firefox
def test_a_menus_title_of_several_words_stays_on_one_line(visit):
    page = visit("/?graph=karate&epochs=1")
    drawn(page)
    page.get_by_role("combobox", name="Rule", exact=True).click()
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
    page = visit("/", 1024, 768)
    page.get_by_role("combobox", name="Speed").select_option("0.25")
    page.get_by_text("Presenter").click()
    expect(page).to_have_url(re.compile("presenter"))
    drawn(page, state="playing")
    expect(page.locator(".gv-strip")).to_be_in_viewport(ratio=1)
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    page.keyboard.press("Space")
    epoch = drawn(page, state="paused").get_attribute("data-epoch")
    assert "presenter=true" in page.url  # Space went to the player, not to the clicked switch.
    page.keyboard.press("ArrowRight")
    expect(drawn(page)).not_to_have_attribute("data-epoch", epoch)
    page.keyboard.press("ArrowLeft")
    drawn(page, epoch=epoch)


def test_a_phone_needs_no_sideways_scrolling(visit):
    page = visit("/?epochs=3", 390, 800, charts=True, color_scheme="dark", has_touch=True)
    drawn(page)
    assert page.get_by_test_id("stMain").evaluate("page => page.scrollWidth") <= 390
    assert page.locator(".gv-main").bounding_box()["width"] > 320
    expect(page.locator(".gv-stops")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_test_id("stSlider").filter(has_text="Depth")).to_be_in_viewport()

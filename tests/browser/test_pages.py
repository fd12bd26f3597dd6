import re
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.driving import choose, drawn, press, titled
from gcnviz.sweeps.paper import ROWS


def test_hops_answer_in_the_browser_alone(visit):
    page = visit("/depth")
    player = drawn(page, at=0)
    start = player.locator(".gv-status").inner_text()
    page.locator(".gv-clock input").press("End")
    drawn(page, at=256)
    assert float(player.locator(".gv-status").inner_text().split()[-1]) < 1e-6
    expect(page).to_have_url(re.compile("hops=256$"))
    page.locator(".gv-clock input").press("Home")
    expect(player.locator(".gv-status")).to_have_text(start)


def test_the_depth_chart_fills_in_and_opens_a_run(visit):
    page = visit("/depth?view=accuracy&graph=karate&epochs=5&seeds=1", 900, 768, charts=True)
    expect(drawn(page)).to_contain_text("8 of 8 runs")
    assert (
        len({each.bounding_box()["height"] for each in page.locator(".gv-strip canvas").all()}) == 1
    )
    page.get_by_role("button", name="depth 8").click()
    expect(page.get_by_role("slider", name="Depth")).to_have_attribute("aria-valuenow", "8")
    assert "graph=karate" in page.url


def test_the_grid_of_norms_and_skips_fills_in_and_a_cell_opens_its_run(visit):
    page = visit("/depth?view=norms&graph=karate&epochs=2&seeds=1", charts=True)
    expect(drawn(page)).to_contain_text("At depth 32, the highest mean is")
    box = page.locator(".nsewdrag").first.bounding_box()
    page.mouse.click(box["x"] + 0.7 * box["width"], box["y"] + box["height"] * 5.5 / 12, delay=50)
    expect(page).to_have_url(re.compile("depth=16&norm=batch&skip=residual"))
    expect(page.get_by_role("slider", name="Depth")).to_have_attribute("aria-valuenow", "16")


def test_attention_has_a_measured_response_and_limit_and_is_worked_out_for_a_node(visit):
    page = visit("/?graph=karate&epochs=5&rule=gat&node=8&head=2")
    page.get_by_text("The exact numbers").click()
    for words in ("head 2: whom it attends to", "a softmax of the scores"):
        expect(page.get_by_text(words)).to_be_visible()
    page.locator(".gv-inspector > .gv-head > button").click()
    expect(page.get_by_text("Spectrum and measured gain")).to_be_visible()
    page.get_by_role("link", name="Depth", exact=True).click()
    page.get_by_role("button", name="Measure it").click()
    expect(page.get_by_text("No fixed limit")).to_be_visible()


def test_a_sweep_starts_ranks_and_downloads(visit):
    page = visit("/compare?view=sweep&graph=karate&epochs=5&seeds=2", charts=True)
    drawn(page)
    page.get_by_role("textbox", name="Columns' values").press_sequentially("1,2")
    page.get_by_role("button", name="Start").click()
    expect(drawn(page)).to_contain_text("20 of 20 runs")
    with page.expect_download() as download:
        page.get_by_role("button", name="Finished runs (CSV)").click()
    assert len(Path(download.value.path()).read_text().splitlines()) == 21
    box = page.locator(".nsewdrag").first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 4, box["y"] + 0.7 * box["height"], delay=50)
    expect(page.get_by_role("combobox", name="Layer type", exact=True)).to_have_value(titled("Sum"))


def test_a_started_sweep_belongs_to_its_browser_until_it_is_cancelled(visit, server):
    page = visit(
        "/compare?view=sweep&graph=karate&epochs=900&seeds=90&across-values=1,3", 1024, 768
    )
    boxes = [page.get_by_role("textbox", name=f"{axis}' values") for axis in ("Rows", "Columns")]
    press(page, "Start")
    cancel = page.get_by_role("button", name="Cancel")
    cancel.wait_for()
    assert len({box.bounding_box()["y"] for box in boxes}) == 1
    page.get_by_role("radio", name="Side by side").click()
    page.get_by_text("with different layer types").wait_for()
    choose(page, "Graph", "Ring")
    page.get_by_role("radio", name="Sweep").click()
    expect(page.get_by_text("started with Karate club, epochs 900")).to_be_visible()
    page.goto(f"{server.url}/spectrum?graph=ring")
    page.get_by_role("link", name="Compare").click()
    expect(boxes[1]).to_have_value("1,3")
    expect(drawn(page)).to_contain_text(re.compile(r"[1-9]\d* of 900 runs"))
    with page.expect_download() as download:
        press(page, "Finished runs (CSV)")
    assert Path(download.value.path()).read_text().splitlines()[1].startswith("karate,")
    page.goto(f"{server.url}/compare?view=sweep&seeds=1")
    expect(drawn(page)).to_contain_text("of 20 runs")
    page.get_by_role("button", name="Started before (1)").click()
    page.get_by_role("button", name="on Karate club").click()
    cancel.click()
    expect(page).to_have_url(re.compile("cancelled"))
    page.go_back()
    page.reload()
    expect(page.get_by_role("button", name="Start the rest")).to_be_visible()


def test_a_fifth_pin_replaces_the_chosen_one_and_plays_beside_the_others(visit):
    pins = ";".join(f"rule:{rule},epochs:2" for rule in ("sum", "mlp", "gin", "sage"))
    page = visit(f"/?graph=karate&epochs=2&pins={pins}")
    press(page, "Pin for Compare")
    press(page, "Replace No edges (MLP), depth 2, epochs 2")
    expect(page).to_have_url(re.compile("sum.*renormalized.*gin.*sage"))
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text(re.compile(r"accuracy is .*% for Sum; .*% for GCN"))).to_be_visible()
    card = drawn(page).locator(".gv-card").first
    card.locator("summary").click()
    with page.expect_download() as download:
        card.get_by_role("button", name="Save SVG").click()
    assert "Karate club, depth 2, Sum," in Path(download.value.path()).read_text()
    page.get_by_role("button", name="Pins (4)").click()
    press(page, "Remove GCN, depth 2, epochs 2")
    expect(page).to_have_url(re.compile("sum(?!.*renormalized).*gin.*sage"))


def test_a_layers_thumbnail_opens_that_layer_at_that_epoch(visit):
    page = visit("/depth?view=layers&graph=karate&depth=4&epochs=4&epoch=3")
    drawn(page, epoch=3).get_by_role("button", name="layer 2").click()
    expect(page.get_by_test_id("tsne")).to_contain_text("t-SNE of layer 2")
    expect(drawn(page, state="paused")).to_have_attribute("data-epoch", "3")


def test_removing_an_edge_opens_a_ring(visit):
    page = visit("/spectrum?graph=ring")
    adjacency = drawn(page).locator(".gv-matrix").first
    ones = adjacency.get_by_role("button", name="1", exact=True)
    before = ones.count()
    ones.first.click()
    expect(ones).to_have_count(before - 2)
    assert page.url.endswith("graph=ring&cut=0-1")


def test_the_papers_chart_names_every_row(visit):
    page = visit("/compare?view=paper&presenter=true", 1024, 768, charts=True)
    from_the_bottom = [row.title for row in reversed(ROWS)]
    labels = drawn(page).locator(".gv-plot").first.locator(".ytick")
    expect(labels).to_have_text(from_the_bottom, timeout=20_000)

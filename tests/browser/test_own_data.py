import re
from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect

from benchmarks.driving import ROOT, choose, drawn, to_the_end

SAMPLES = [ROOT / "assets" / f"sample-{part}.csv" for part in ("edges", "nodes")]


def drop(page, files):
    page.locator("input[type=file][multiple]").set_input_files(files)


def table(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def saved(page, button, folder):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_two_tables_train_and_replay_offline(visit, open_page, tmp_path):
    edges, nodes = (path.read_text(encoding="utf-8") for path in SAMPLES)
    nodes = nodes.replace("coast", "</script><b>x</b>")
    page = visit("/data?epochs=40")
    drop(page, [table("edges.csv", edges), table("nodes.csv", nodes)])
    page.get_by_role("button", name="Train on it").click()
    expect(page.get_by_text("The graph, by predicted class")).to_be_visible()
    score = to_the_end(page).get_by_test_id("score").inner_text()
    page.get_by_role("button", name="Export").click()
    file = saved(page, page.get_by_role("button", name="run.html"), tmp_path)
    predictions = saved(page, page.get_by_role("button", name="predictions.csv"), tmp_path)
    assert "\nÉperholt," in predictions.read_text(encoding="utf-8-sig")
    page = open_page(file.as_uri(), offline=True)
    drawn(page, state="playing")
    assert to_the_end(page).get_by_test_id("score").inner_text() == score
    for part in ("network", "graph", "tsne"):
        expect(page.get_by_test_id(part).locator("canvas").first).to_be_visible()
    expect(page.get_by_text("</script><b>x</b>")).to_be_visible()
    expect(page.get_by_text("(1 − λ)²")).to_be_visible()


def test_an_upload_outlives_a_bad_file_and_a_reload_but_stays_private(visit, open_page):
    page = visit("/data")
    drop(page, SAMPLES)
    expect(page).to_have_url(re.compile("graph=file-"))
    link = page.url
    drop(page, table("notes.pdf", "%PDF"))
    expect(page.get_by_test_id("stAlert")).to_contain_text("notes.pdf")
    assert page.url == link
    page.reload()
    expect(page.get_by_role("button", name="Train on it")).to_be_visible()
    expect(open_page(link).get_by_test_id("stAlert")).to_contain_text("own files")


def test_an_ambiguous_class_is_asked_for_and_each_reading_stays_itself(visit, tmp_path):
    page = visit("/data")
    rows = "".join(f"n{i},{'ab'[i % 2]},{'xyz'[i % 3]}\n" for i in range(30))
    edges = "source,target\n" + "".join(f"n{i},n{(i + 2) % 30}\n" for i in range(30))
    drop(page, files := [table("edges.csv", edges), table("nodes.csv", "id,floor,shift\n" + rows)])
    expect(page.get_by_text("Which column holds the class?")).to_be_visible()
    choose(page, "Class", "shift")
    expect(page.locator(".gv-legend li")).to_have_text(["x", "y", "z"])
    first = page.url
    choose(page, "Class", "floor")
    expect(page.locator(".gv-legend li")).to_have_text(["a", "b"])
    page.goto(first := first.replace("/data", "/") + "&epochs=2")
    choose(page, "Layer type", "Sum")
    expect(page.get_by_text("Add up the neighbours")).to_be_visible()
    assert page.url.replace("&rule=sum", "") == first
    page.get_by_role("button", name="Export").click()
    file = saved(page, page.get_by_role("button", name="experiment.json"), tmp_path)

    other = visit("/data")
    drop(other, files)
    expect(other.get_by_text("Which column holds the class?")).to_be_visible()
    other.get_by_text("Open a saved experiment").click()
    other.locator("input[type=file]").last.set_input_files(file)
    expect(other).to_have_url(page.url)


def test_pictures_are_saved_with_their_title_and_settings(visit, tmp_path):
    page = visit("/?graph=karate&depth=3&epochs=5", charts=True)
    to_the_end(page)
    for card in (page.get_by_test_id("graph"), page.locator(".gv-chart").first):
        card.locator("summary").click()
        svg = saved(page, card.get_by_role("button", name="Save SVG"), tmp_path)
        assert card.locator(".gv-title").inner_text() in ElementTree.parse(svg).getroot().itertext()
        assert "Karate club, depth 3, GCN," in svg.read_text(encoding="utf-8")
        png = saved(page, card.get_by_role("button", name="Save PNG"), tmp_path)
        assert len(Image.open(png).getcolors(10**6)) > 20


def test_a_refusal_is_no_dead_end_and_later_files_lose_nothing(visit):
    page = visit("/data")
    rows = "".join(f"n{i},n{(i + 1) % 12},{i - 2 or 'NA'}\n" for i in range(12))
    nodes = "id,floor,shift\n" + "".join(f"n{i},{'ab'[i % 2]},{'xyz'[i % 3]}\n" for i in range(12))
    drop(page, [table("ties.csv", "from,to,trust\n" + rows), table("staff.csv", nodes)])
    alerts = page.get_by_test_id("stAlert")
    expect(alerts).to_contain_text('"-2" between "n0" and "n1" is negative')
    expect(page.get_by_role("combobox", name="Weight")).to_be_visible()
    page.get_by_role("button", name="Keep the edges of positive weight").click()
    expect(alerts.last).to_contain_text('Took "trust" as the weight')
    choose(page, "Class", "shift")
    expect(page.locator(".gv-legend li")).to_have_text(["x", "y", "z"])
    corrected = page.url

    drop(page, table("notes.pdf", "%PDF"))
    expect(alerts.first).to_contain_text("notes.pdf")
    page.get_by_role("button", name="Remove notes.pdf").click()
    expect(alerts).to_have_count(1)
    assert page.url == corrected

    drop(page, table("other.csv", "source,target\na,b\nb,c\n"))
    expect(page.get_by_text("other.csv: read as delimited text.", exact=True)).to_be_visible()
    drop(page, table("ages.csv", "person,age\nx,31\ny,27\nz,45\n"))
    expect(alerts).to_contain_text("ages.csv has no column that holds the graph's nodes")
    page.get_by_role("combobox", name="Graph", exact=True).click()
    page.get_by_role("option").filter(has_text="ties (shift").click()
    expect(page).to_have_url(corrected)


def test_a_node_table_can_be_added_after_leaving_the_page(visit):
    page = visit("/data")
    drop(page, SAMPLES[0])
    page.get_by_role("button", name="Train on it").click()
    expect(page.get_by_text("no classes to learn")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("sample-edges.csv: read as")).to_be_visible()
    drop(page, SAMPLES[1])
    page.get_by_role("button", name="Add it to sample-edges").click()
    expect(page.locator(".gv-legend li")).to_have_count(3)

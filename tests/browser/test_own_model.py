"""A plugin in the real app, and the page of a report."""

import torch
from playwright.sync_api import expect

import gcnviz
from benchmarks.driving import choose, drawn, picture, to_the_end
from tests.browser.installed import PREFIX
from tests.own_models.modules import Net, small_data


def test_saving_a_plugin_retrains_and_an_error_names_its_line(installed, open_page):
    file, home = installed.plugin, installed.url + PREFIX
    good = file.read_text(encoding="utf-8")
    line = good[: good.index("F.relu")].count("\n") + 1
    page = open_page(f"{home}/?nodes=100&epochs=8&picture=tsne&epoch=8", 1024, 768, charts=False)
    choose(page, "Model", "Mine")
    expect(page.get_by_text("Saving its file trains it again")).to_be_visible()
    expect(page.get_by_role("combobox", name="Layer type")).to_have_count(0)
    for wrong, error in (("F.oops", "AttributeError"), ("F..relu", "SyntaxError")):
        file.write_text(good.replace("F.relu", wrong), encoding="utf-8")
        expect(page.get_by_text(f"my.py, line {line}: {error}")).to_be_visible()
    page.goto(f"{home}/compare?view=sweep&model=mine&nodes=100")
    expect(page.get_by_role("alert").filter(has_text="SyntaxError")).to_be_visible()
    expect(page.locator(".st-key-formula")).to_have_count(0)
    page.go_back()
    file.write_text(good.replace("F.relu", "0 * F.relu"), encoding="utf-8")
    expect(page.get_by_text("every node has the same activations")).to_be_visible()
    to_the_end(page)


def test_a_report_plays_its_layers_offline_and_its_strip_chooses_one(open_page, tmp_path):
    data = small_data()
    with torch.random.fork_rng():
        torch.manual_seed(0)
        net = Net(data.x.shape[1], 5, 4)
    net.convs[2].bias.data[:12] = -100
    gcnviz.inspect(net, data).save(path := tmp_path / "report.html")
    page = open_page(path.as_uri(), 1024, 768)
    drawn(page, at=4, state="paused")
    last = picture(page)
    expect(page.get_by_text("units in convs.2 are dead")).to_be_in_viewport()
    page.get_by_role("button", name="convs.0").click()
    drawn(page, at=1)
    expect(page.get_by_text("t-SNE of convs.0")).to_be_visible()
    assert picture(page) != last

import hashlib
import json

import pytest

from gcnviz import browser_store
from gcnviz.browser_store import DAMAGED, BrowserStore
from gcnviz.data.files import Choices, Refusal, read
from gcnviz.datasets.library import Library
from gcnviz.datasets.saved_experiment import SavedExperiment, is_experiment
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment

EDGES = b"from,to,trust\na,b,1\nb,c,2\n"
DIGEST = hashlib.sha256(EDGES).hexdigest()
VERSION_1 = """{"version": 1, "record": {
    "dataset": {"files": {"../ties.csv": "DIGEST"}, "choices": {"weight": "", "features": ["age"]}},
    "versions": [{
        "dataset": {"files": {"../ties.csv": "DIGEST"}, "choices": {"weight": "trust"}},
        "names": ["file-GRAPH", "file-0"], "title": "ties"
    }],
    "addition": {"files": ["../ties.csv"], "before": {"files": {}, "choices": {}}},
    "changed": 1798866940000000000
}}""".replace("DIGEST", DIGEST)


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path))
    yield (library := Library(BrowserStore("a" * 32)))
    library.store.erase()


def test_a_dataset_of_version_1_opens_with_its_choices_and_its_links(library):
    digest = read({"ties.csv": EDGES}, Choices(weight="trust")).graph.digest
    library.store.write_file(f"{DIGEST}.file", EDGES)
    (library.store.folder / "dataset-01.json").write_text(VERSION_1.replace("GRAPH", digest))
    (history,) = library.histories()
    assert history.dataset.choices == Choices(weight="", features=("age",))
    assert library.read(history.dataset).graph.adjacency.max() == 1
    assert library.find(f"file-{digest}").reading.graph.adjacency.max() == 2
    assert Library(BrowserStore("b" * 32)).find(f"file-{digest}") is None


@pytest.mark.parametrize("damage", [('"version": 1', '"version": 2'), ('"versions"', '"v"')])
def test_a_record_that_cannot_be_read_keeps_its_files(library, damage):
    library.store.write_file(f"{DIGEST}.file", EDGES)
    (library.store.folder / "dataset-01.json").write_text(VERSION_1.replace(*damage))
    library.delete(library.add(None, {"other.csv": b"a,b\n"}))
    assert library.problems in ([DAMAGED], [browser_store.NEWER]) and not library.histories()
    assert {"dataset-01.json", f"{DIGEST}.file"} <= library.store.sizes().keys()


def test_a_damaged_file_is_never_read_and_is_mended_by_adding_it_again(library):
    history = library.add(None, {"ties.csv": EDGES})
    (library.store.folder / f"{DIGEST}.file").write_bytes(EDGES[:-6])
    assert isinstance(library.read(history.dataset), Refusal)
    assert library.read(library.add(history, {"ties.csv": EDGES}).dataset).graph.edges == 2


def test_files_that_pass_the_limit_are_refused_together(library, monkeypatch):
    monkeypatch.setattr(browser_store, "MAX_BYTES", 1000)
    history = library.add(None, {"ties.csv": EDGES})
    sizes = library.store.sizes()
    with pytest.raises(UserError, match="at most"):
        library.add(history, {"small.csv": b"1", "large.csv": b"2" * 1000})
    assert (library.histories(), library.store.sizes()) == ([history], sizes)


def test_an_experiment_file_is_told_from_a_graph_even_if_it_is_cut_short():
    text = Experiment(depth=3).to_json()
    graph = json.dumps({"version": 1, "settings": {}, "nodes": [], "links": []})
    found = [is_experiment(each.encode()) for each in (text, text[:80], graph, "[]", "a,b")]
    assert found == [True, True, False, False, False]
    with pytest.raises(UserError, match=r"^cut\.json: This is not"):
        SavedExperiment.from_file("cut.json", text[:80])

"""Each format, as its usual writer gives it, and damaged."""

import json
import pickle
from collections import Counter
from contextlib import suppress

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from gcnviz.data.files import load
from gcnviz.errors import UserError
from gcnviz.graph import dense
from tests.data.writers import (
    UNWEIGHTED,
    WITH_NODES,
    WRITERS,
    graph_of,
    named_edges,
    node_table,
    noted,
    npz,
    random_graph,
    reading,
    warned,
    written,
    zipped,
)


@pytest.mark.parametrize("format", WRITERS)
def test_random_graphs_come_back_as_written(format):
    for seed in range(5):
        original = random_graph(seed)
        graph = graph_of(WRITERS[format](original))
        weight = None if format in UNWEIGHTED else "weight"
        assert np.array_equal(dense(graph.adjacency), nx.to_numpy_array(original, weight=weight))
        assert not graph.warnings
        if format in WITH_NODES:
            table = node_table(original)
            assert list(graph.labels) == list(map("abc".index, table["class"]))
            for column, feature in zip(("height", "mass"), dense(graph.features).T, strict=True):
                assert np.corrcoef(table[column], feature)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("format", WRITERS)
def test_the_choices_that_a_script_passes_read_the_same_graph_again(format):
    first = reading(files := WRITERS[format](random_graph(1)))
    assert graph_of(files, **first.choices.keywords).digest == first.graph.digest


def test_a_matlab_file_that_crashes_scipy_is_refused():
    content = bytearray(written(lambda file: scipy.io.savemat(file, {"A": np.eye(3)})))
    content[176] = 200  # The type of the entries, which SciPy looks up unchecked.
    with pytest.raises(UserError, match=r"g\.mat"):
        graph_of({"g.mat": bytes(content)})


def damaged(content, random):
    at = random.integers(len(content))
    yield content[:at]
    yield content[: random.integers(1, 30)]
    yield content[:at] + content[at + random.integers(1, 30) :]
    for noise in (range(256), list(b'0123456789,;\t\n "-e#.')):
        garbled = np.frombuffer(content, np.uint8).copy()
        garbled[random.integers(len(content), size=4)] = random.choice(noise, 4)
        yield garbled.tobytes()


@pytest.mark.parametrize("format", WRITERS)
def test_a_damaged_file_gives_a_message_or_a_sound_graph(format):
    files, random = WRITERS[format](random_graph(0)), np.random.default_rng(0)
    for name in [*files] * (4 // len(files) or 1):
        for content in damaged(files[name], random):
            with suppress(UserError):
                graph = graph_of(files | {name: content})
                assert np.isfinite(graph.adjacency.data).all() and (graph.adjacency.data > 0).all()
                assert np.isfinite(dense(graph.features)).all()


@pytest.mark.parametrize(
    "format", ["gml", "graphml", "gexf", "node-link", "npz", "xlsx", "matrix market", "zip", "tgz"]
)
def test_half_a_structured_file_is_refused_by_name(format):
    [(name, content)] = WRITERS[format](random_graph(0)).items()
    with pytest.raises(UserError, match=name):
        graph_of({name: content[: len(content) // 2]})


def test_an_unsupported_format_lists_the_supported_ones():
    with pytest.raises(UserError, match=r"g\.pdf is in no supported format.*\.csv.*\.graphml"):
        graph_of({"g.pdf": "%PDF"})


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.csv cannot be opened"):
        load(tmp_path / "absent.csv")


def test_two_graphs_are_not_read_as_one():
    graph = random_graph(0)
    with pytest.raises(UserError, match="not one graph"):
        graph_of(WRITERS["gml"](graph) | WRITERS["gexf"](graph))


def test_an_archive_is_read_without_its_readme_and_hidden_files():
    files = {"g/e.csv": "0,1\n1,2\n", "g/README.txt": "Hello", "__MACOSX/g/._e.csv": b"\0\5"}
    assert graph_of({"g.zip": zipped(files)}).edges == 2


def test_a_node_table_adds_classes_to_a_graph_file():
    files = {
        "g.mtx": "%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
        "nodes.csv": "id,class\n3,b\n1,a\n2,a\n",
    }
    assert list(graph_of(files).labels) == [0, 0, 1]


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]},
        {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": "0", "target": "1"}]},
        {"nodes": [{"node": "a"}, {"node": "b"}], "edges": [{"from": "a", "to": "b"}]},
        {"Nodes": [{"Id": "a"}, {"Id": "b"}], "Edges": [{"Source": "a", "Target": "b"}]},
        {"graph": {"nodes": {"a": {}, "b": {}}, "edges": [{"source": "a", "target": "b"}]}},
        {"nodes": ["a", "b"], "links": [{"source": {"id": "a"}, "target": {"id": "b"}}]},
        [{"data": {"id": "a"}}, {"data": {"id": "b"}}, {"data": {"source": "a", "target": "b"}}],
        [["a", "b"]],
    ],
)
def test_dialects_of_node_link_json_agree(document):
    graph = graph_of({"g.json": json.dumps(document)})
    assert (graph.node_names, graph.edges) == (("a", "b"), 1)


def test_gml_reads_exponents_and_repeated_edges():
    edge = "edge [ source 1 target 2 weight 1e-05 ]"
    graph = graph_of({"g.gml": f"graph [ node [ id 1 ] node [ id 2 ] {edge} {edge} ]"})
    assert named_edges(graph) == {frozenset("12"): 2e-5}


def test_a_list_in_gml_becomes_several_features():
    original = nx.path_graph(4)
    nx.set_node_attributes(original, {n: [n / 2, n * n / 3, 1 / (n + 1)] for n in original}, "x")
    graph = graph_of({"g.gml": written(lambda file: nx.write_gml(original, file))})
    assert graph.features.shape == (4, 3)


def test_a_gml_fault_names_its_line():
    with pytest.raises(UserError, match=r"g\.gml, line 3: expected a value for id"):
        graph_of({"g.gml": "graph [\nnode [\nid ]\n]"})


@pytest.mark.parametrize(
    "format", ["gml", "graphml", "gexf", "node-link", "matrix market", "pajek"]
)
@pytest.mark.parametrize("name", ["g.txt", "g.xml", "g.csv"])
def test_a_graph_file_is_known_by_its_opening_under_any_suffix(format, name):
    files = WRITERS[format](random_graph(0))
    assert graph_of({name: next(iter(files.values()))}).digest == graph_of(files).digest


def test_linqs_keeps_a_cited_node_that_has_no_row():
    graph = graph_of({"g.cites": "x\ty\ny\tz\n", "g.content": "x\t0\t1\tA\ny\t1\t0\tB\n"})
    assert dense(graph.features).tolist() == [[0, 1], [1, 0], [0, 0]]
    assert list(graph.labels) == [0, 1, -1]
    assert warned(graph, "Kept 1 node with no row")


def test_a_pickled_array_in_an_npz_is_left_out():
    graph = graph_of({"g.npz": npz(edges=[[0, 1], [1, 2], [2, 3]], extra=np.array([{}], object))})
    assert noted(graph, 'pickled or damaged, and so not read: "extra"')


def test_sparse_indices_outside_the_matrix_are_refused():
    parts = npz(adj_data=[1], adj_indices=[7], adj_indptr=[0, 1, 1], adj_shape=[2, 2])
    with pytest.raises(UserError, match=r"g\.npz"):
        graph_of({"g.npz": parts})


@pytest.mark.parametrize("value", [Counter(), np.array([None]), sp.lil_matrix((2, 2))])
def test_planetoid_unpickles_nothing_but_arrays_of_numbers(value):
    files = WRITERS["planetoid"](random_graph(0)) | {"ind.g.allx": pickle.dumps(value)}
    with pytest.raises(UserError, match=r"the \.allx file cannot be read: it holds"):
        graph_of(files)


def test_a_missing_planetoid_file_is_named():
    files = WRITERS["planetoid"](random_graph(0))
    del files["ind.g.graph"]
    with pytest.raises(UserError, match=r"needs the files \.graph"):
        graph_of(files)

"""Limits hold before the memory is spent."""

import bz2
import gzip
import tracemalloc

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from gcnviz.data.files import load, unpack
from gcnviz.errors import UserError
from tests.data.writers import WRITERS, graph_of, npz, random_graph, tarred, written, zipped

BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
HUGE = 10**9
ONE_ENTRY = {"adj_data": [1], "adj_indices": [0], "adj_indptr": [0, 1]}


def npy_header(shape):
    header = {"descr": "<i8", "fortran_order": False, "shape": shape}
    return written(lambda file: np.lib.format.write_array_header_1_0(file, header))


def refusal_peak(attempt, message):
    """The most bytes held while `attempt` is refused."""
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=message):
            attempt()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_file_over_200_mb_is_refused_unread(tmp_path):
    path = tmp_path / "big.csv"
    with path.open("wb") as file:
        file.truncate(200 * 2**20 + 1)
    assert refusal_peak(lambda: load(path), r"big\.csv is larger than the limit of 200 MB") < 2**20


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("g.csv.gz", gzip.compress),
        ("g.csv.bz2", lambda content: bz2.compress(content, 1)),
        ("g.tgz", lambda content: tarred({"g.csv": content})),
        ("g.zip", lambda content: zipped({"g.csv": content})),
        ("g.zip", lambda content: zipped({"g.csv.gz": gzip.compress(content)})),
        (
            "g.mat",
            lambda c: written(
                lambda f: scipy.io.savemat(f, {"A": bytearray(c)}, do_compression=True)
            ),
        ),
        ("g.npz", lambda content: zipped({"edges.npy": content})),
    ],
)
def test_the_size_limit_holds_for_unpacked_content(monkeypatch, name, pack):
    monkeypatch.setattr(unpack, "MAX_BYTES", 2**18)
    packed = pack(bytes(2**22))
    assert refusal_peak(lambda: graph_of({name: packed}), "Unpacked.*limit") < 2**21


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"g.mtx": f"{BANNER}{HUGE} {HUGE} 1\n1 2\n"}, "nodes. The limit is 1,000,000"),
        ({"g.mtx": f"{BANNER}9 9 {HUGE}\n1 2\n"}, "edges. The limit is 20,000,000"),
        ({"g.mtx": "%%MatrixMarket matrix array real general\n99999 99999\n1\n"}, "cells"),
        ({"g.npz": npz(edge_index=[[0], [HUGE]])}, "nodes. The limit"),
        ({"g.csv": "1," * 20_000 + "\n" * 20_000}, "cells"),
        ({"g.npz": zipped({"edges.npy": npy_header((HUGE, 2))})}, "declares the shape"),
        ({"g.npz": npz(**ONE_ENTRY, adj_shape=[1, HUGE])}, "columns. The limit"),
        ({"g.mtx": f"{BANNER}3 3 1\n{HUGE**4} 1\n"}, "far past the limits"),
        ({"g.net": f"*Vertices {HUGE}\n"}, "nodes. The limit"),
        ({"edge.csv": "0,1\n", "num-node-list.csv": f"{HUGE}\n"}, "nodes. The limit"),
        ({"g.csv": "1," * 60_000}, "50,000 columns"),
    ],
)
def test_a_small_file_that_declares_a_huge_graph_is_refused(files, message):
    assert refusal_peak(lambda: graph_of(files), message) < 2**24


def test_a_matrix_past_the_limit_is_refused_unconverted():
    assert refusal_peak(lambda: load(sp.coo_array((HUGE, HUGE))), "The limit") < 2**20


@pytest.mark.parametrize("limit", ["MAX_NODES", "MAX_EDGES"])
def test_every_format_keeps_to_the_node_and_edge_limits(monkeypatch, limit):
    monkeypatch.setattr(f"gcnviz.graph.{limit}", 8)
    for write in WRITERS.values():
        with pytest.raises(UserError, match="The limit is 8"):
            graph_of(write(random_graph(0)))


def test_xml_entities_are_not_expanded():
    text = '<!DOCTYPE g [<!ENTITY a "aa">]><graphml><graph><node id="&a;"/></graph></graphml>'
    with pytest.raises(UserError, match="declares XML entities"):
        graph_of({"g.graphml": text})

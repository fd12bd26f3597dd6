"""Random graphs, and each format as its usual library writes it."""

import gzip
import io
import json
import pickle
import tarfile
import zipfile
from collections import defaultdict

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from gcnviz.data.files import Choices, read


def reading(files, **choices):
    """`read`, for files given as text or as bytes."""
    encoded = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
    return read(encoded, Choices(**choices))


def graph_of(files, **choices):
    return reading(files, **choices).graph


def named_edges(graph):
    """Each edge's weight, under the set of its ends' names."""
    entries = graph.adjacency.todok().items()
    return {frozenset(map(graph.node_name, ends)): weight for ends, weight in entries}


def noted(graph, words):
    return any(words in note for note in graph.notes)


def written(write):
    """The bytes that `write` puts into a file."""
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def npz(**arrays):
    return written(lambda file: np.savez_compressed(file, **arrays))


def zipped(files):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return written(write)


def tarred(files):
    def write(file):
        with tarfile.open(fileobj=file, mode="w") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

    return gzip.compress(written(write), mtime=0)


def workbook(**sheets):
    def write(file):
        with pd.ExcelWriter(file, engine="openpyxl") as book:
            for title, table in sheets.items():
                table.to_excel(book, sheet_name=title, index=False)

    return written(write)


def random_graph(seed):
    """Nodes 0 to n - 1, none isolated, with weights, two features and three classes."""
    random = np.random.default_rng(seed)
    nodes = int(random.integers(9, 30))
    graph = nx.gnp_random_graph(nodes, random.uniform(0.05, 0.5), seed=seed)
    nx.add_cycle(graph, random.permutation(nodes).tolist())
    for *_, edge in graph.edges(data=True):
        edge["weight"] = int(random.integers(1, 40)) / 4
    for node, kind in enumerate(random.permutation(nodes) % 3):
        height, mass = random.normal(size=2).round(4).tolist()
        graph.nodes[node].update({"class": "abc"[kind], "height": height, "mass": mass})
    return graph


def planetoid(features, labels, neighbours, train, known, test, protocol=2):
    """The eight parts. The first `known` nodes and those in `test` have rows."""
    features, indicators = sp.csr_matrix(features), np.eye(max(labels) + 1, dtype=np.int32)[labels]
    values = {"graph": defaultdict(list, neighbours)}
    for prefix, rows in {"": range(train), "t": test, "all": range(known)}.items():
        values[f"{prefix}x"], values[f"{prefix}y"] = features[list(rows)], indicators[list(rows)]
    files = {part: pickle.dumps(value, protocol) for part, value in values.items()}
    return files | {"test.index": "".join(f"{node}\n" for node in test).encode()}


def node_table(graph):
    return pd.DataFrame([{"id": node, **values} for node, values in graph.nodes(data=True)])


def _tables(graph, suffix="csv", **how):
    tables = {"edges": nx.to_pandas_edgelist(graph), "nodes": node_table(graph)}
    return {f"{n}.{suffix}": t.to_csv(index=False, **how).encode() for n, t in tables.items()}


def _arrays(graph):
    table = node_table(graph)
    return table[["height", "mass"]].to_numpy(), table["class"].map("abc".index).to_numpy()


def _npz(graph):
    features, labels = _arrays(graph)
    edges = np.array(list(graph.edges(data="weight")))
    ends, weights = edges[:, :2].astype(int), edges[:, 2]
    return {"g.npz": npz(edges=ends, weights=weights, node_features=features, node_labels=labels)}


def _linqs(graph):
    content = node_table(graph)[["id", "height", "mass", "class"]]
    return {
        "g.cites": written(lambda file: nx.write_edgelist(graph, file, delimiter="\t", data=False)),
        "g.content": content.to_csv(sep="\t", header=False, index=False).encode(),
    }


def _planetoid(graph):
    known = len(graph) - 3
    test = [known + 2, known, known + 1]
    files = planetoid(*_arrays(graph), nx.to_dict_of_lists(graph), 3, known, test)
    return {f"ind.g.{part}": content for part, content in files.items()}


def _by(name, write):
    return lambda graph: {name: written(lambda file: write(graph, file))}


def _matrix(**how):
    return lambda graph: {"g.csv": nx.to_pandas_adjacency(graph).to_csv(**how).encode()}


WITH_NODES = {
    "csv": _tables,
    "tsv": lambda graph: _tables(graph, "tsv", sep="\t"),
    "csv with decimal commas": lambda graph: _tables(graph, sep=";", decimal=","),
    "xlsx": lambda g: {"g.xlsx": workbook(nodes=node_table(g), edges=nx.to_pandas_edgelist(g))},
    "gml": _by("g.gml", nx.write_gml),
    "graphml": _by("g.graphml", nx.write_graphml),
    "gexf": _by("g.gexf", nx.write_gexf),
    "node-link": lambda g: {"g.json": json.dumps(nx.node_link_data(g, edges="links")).encode()},
    "cytoscape": lambda graph: {"g.cyjs": json.dumps(nx.cytoscape_data(graph)).encode()},
    "npz": _npz,
    "linqs": _linqs,
    "planetoid": _planetoid,
    "zip": lambda graph: {"g.zip": zipped(_tables(graph))},
    "tgz": lambda graph: {"g.tgz": tarred(_linqs(graph))},
    "gz": lambda graph: {f"{n}.gz": gzip.compress(c, mtime=0) for n, c in _tables(graph).items()},
}
EDGES_ONLY = {
    "networkx edge list": _by("g.edgelist", nx.write_edgelist),
    "spaced edge list": _by("g.txt", nx.write_weighted_edgelist),
    "savetxt edge list": _by("g.txt", lambda g, f: np.savetxt(f, list(g.edges(data="weight")))),
    "named matrix": _matrix(),
    "matrix with column names": _matrix(index=False),
    "matrix with row names": _matrix(header=False),
    "savetxt matrix": _by("g.txt", lambda g, file: np.savetxt(file, nx.to_numpy_array(g))),
    "matrix market": _by("g.mtx", lambda g, f: scipy.io.mmwrite(f, nx.to_scipy_sparse_array(g))),
    "scipy npz": _by("g.npz", lambda g, file: sp.save_npz(file, nx.to_scipy_sparse_array(g))),
}
WRITERS = WITH_NODES | EDGES_ONLY
UNWEIGHTED = {"linqs", "planetoid", "tgz"}

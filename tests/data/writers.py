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


def warned(graph, words):
    return any(words in warning for warning in graph.warnings)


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


def _lines(rows, separator=","):
    return "".join(separator.join(map(str, np.atleast_1d(row))) + "\n" for row in rows).encode()


def _ogb(graph):
    features, labels = _arrays(graph)
    sizes = {"num-node-list": [len(graph)], "num-edge-list": [graph.number_of_edges()]}
    tables = {"edge": graph.edges, "node-feat": features, "node-label": labels, **sizes}
    return {f"raw/{name}.csv": _lines(rows) for name, rows in tables.items()}


def _tu(graph):
    features, labels = _arrays(graph)
    tables = {"A": np.array(graph.to_directed().edges) + 1, "graph_indicator": [1] * len(graph)}
    tables |= {"node_labels": labels, "node_attributes": features, "graph_labels": [1]}
    return {f"G_{name}.txt": _lines(rows, ", ") for name, rows in tables.items()}


def _musae(graph, features):
    edges, classes = [("id_1", "id_2"), *graph.edges], [("id", "target"), *graph.nodes("class")]
    return {"edges.csv": _lines(edges), "target.csv": _lines(classes), **features}


def _feature_lists(graph):
    vectors = dict(enumerate(_arrays(graph)[0].tolist()))
    return _musae(graph, {"features.json": json.dumps(vectors).encode()})


def _triples(graph):
    rows = [(*place, value) for place, value in np.ndenumerate(_arrays(graph)[0])]
    table = pd.DataFrame(rows, columns=["node_id", "feature_id", "value"])
    return _musae(graph, {"features.csv": table.to_csv(index=False).encode()})


def _geom_gcn(graph):
    features, labels = _arrays(graph)
    rows = [(node, "{},{}".format(*features[node]), labels[node]) for node in graph]
    return {
        "out1_graph_edges.txt": _lines([("node_id", "node_id"), *graph.edges], "\t"),
        "out1_node_feature_label.txt": _lines([("node_id", "feature", "label"), *rows], "\t"),
    }


def _matlab(graph):
    features, labels = _arrays(graph)
    arrays = {"Network": nx.to_scipy_sparse_array(graph), "Attributes": features, "Label": labels}
    return {"g.mat": written(lambda file: scipy.io.savemat(file, arrays, do_compression=True))}


def _parquet(graph):
    tables = {"edges": nx.to_pandas_edgelist(graph), "nodes": node_table(graph).set_index("id")}
    return {f"{name}.parquet": table.to_parquet() for name, table in tables.items()}


def _pajek(graph, file):
    bare = nx.empty_graph(graph)
    bare.add_edges_from(graph.edges(data=True))
    nx.write_pajek(bare, file)


def _neighbours(graph):
    return [[node, *graph[node]] for node in graph]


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
    "ogb": _ogb,
    "ogb zip": lambda graph: {
        "g.zip": zipped({f"g/{n}.gz": gzip.compress(c, mtime=0) for n, c in _ogb(graph).items()})
    },
    "tu": _tu,
    "musae lists": _feature_lists,
    "musae triples": _triples,
    "geom-gcn": _geom_gcn,
    "matlab": _matlab,
    "parquet": _parquet,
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
    "adjacency list": _by("g.adjlist", nx.write_adjlist),
    "adjacency list as text": _by("g.txt", nx.write_adjlist),
    "mutual adjacency list": lambda graph: {"g.csv": _lines(_neighbours(graph))},
    "adjacency list as json": lambda g: {"g.json": json.dumps(nx.to_dict_of_lists(g)).encode()},
    "sif": lambda graph: {"g.sif": _lines([(a, "pp", b) for a, b in graph.edges], "\t")},
    "pajek": _by("g.net", _pajek),
    "matrix market": _by("g.mtx", lambda g, f: scipy.io.mmwrite(f, nx.to_scipy_sparse_array(g))),
    "scipy npz": _by("g.npz", lambda g, file: sp.save_npz(file, nx.to_scipy_sparse_array(g))),
}
WRITERS = WITH_NODES | EDGES_ONLY
UNWEIGHTED = {"linqs", "planetoid", "tgz", "ogb", "ogb zip", "tu", "geom-gcn", "sif"}
UNWEIGHTED |= {name for name in WRITERS if "musae" in name or "adjacency list" in name}

"""Files that have two readings: what settles them, what is asked, and what each answer reads."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

import gcnviz
from gcnviz.data.files import Refusal
from gcnviz.data.files.account import Question
from tests.data.test_warnings import CLUB, EDGES, PAIRS, lines, with_nodes
from tests.data.writers import graph_of, named_edges, noted, npz, reading, warned, written, zipped

RING = np.array([np.arange(30), (np.arange(30) + 1) % 30])


def answers(files, **choices):
    """The graph that each answer to the reader's question gives."""
    with pytest.raises(Refusal) as caught:
        reading(files, **choices)
    assert isinstance(caught.value, Question)
    return [graph_of(files, **choices | offer.choices) for offer in caught.value.offers]


def classes_of(graph):
    return {graph.node_name(n): graph.class_names[c] for n, c in enumerate(graph.labels) if c >= 0}


def ratings(seed):
    random = np.random.default_rng(seed)
    users, films = random.permutation([random.integers(8, 40), random.integers(60, 200)])
    return np.argwhere(random.random((users, films)) < 0.15) + seed % 2


@pytest.mark.parametrize("header", [[], [("source", "target")], [("userId", "film_id")]])
def test_two_sides_that_each_count_from_one_are_asked_about(header):
    for pairs in map(ratings, range(6)):
        merged, apart = answers({"r.csv": lines(*header, *pairs)})
        assert merged.nodes == len(np.unique(pairs))
        assert (apart.nodes, apart.edges) == (sum(map(len, map(np.unique, pairs.T))), len(pairs))
        assert nx.is_bipartite(nx.from_scipy_sparse_array(apart.adjacency))


def test_lists_of_one_kind_of_node_are_not_asked_about():
    for seed in range(12):
        crawl = nx.barabasi_albert_graph(80, 6, seed).to_directed().edges(range(30))
        tree = nx.random_labeled_tree(40, seed=seed)
        drawn = np.random.default_rng(seed).integers(50, size=(200, 2))
        for pairs in (crawl, tree.edges, nx.bfs_edges(tree, 0), drawn, nx.star_graph(30).edges):
            pairs = list(pairs)
            assert graph_of({"g.csv": lines(*pairs)}).nodes == len(np.unique(pairs))


@pytest.mark.parametrize("ids", [("id", "id"), ("film", "user")])
def test_each_side_gets_its_own_node_table(ids):
    pairs = [(user, film) for user in range(1, 7) for film in range(1, 10) if (user + film) % 2]
    files = {
        "r.csv": lines(("user", "film"), *pairs),
        "a.csv": lines((ids[0], "class"), *((f"{n:03}", "ab"[n % 2]) for n in range(1, 10))),
        "b.csv": lines((ids[1], "class"), *((n, "cd"[n % 2]) for n in range(1, 7))),
    }
    graph = graph_of(files, sides="apart")
    films = {f"film {n}": "ab"[n % 2] for n in range(1, 10)}
    users = {f"user {n}": "cd"[n % 2] for n in range(1, 7)}
    assert classes_of(graph) == films | users and not graph.warnings


def test_sides_of_equal_size_are_known_by_the_names_of_their_ids():
    pairs = [(a, "x", b) for a in range(1, 10) for b in range(1, 10) if (a + b) % 3 and a < b + 5]
    files = {
        "r.csv": lines((":START_ID(Actor)", "role", ":END_ID(Film)"), *pairs),
        "a.csv": lines(("id:ID(Film)", ":LABEL"), *((n, "film") for n in range(1, 10))),
        "b.csv": lines(("id:ID(Actor)", ":LABEL"), *((n, "actor") for n in range(1, 10))),
    }
    with pytest.raises(Refusal, match="the same node"):
        reading(files)
    classes = classes_of(graph_of(files, sides="apart"))
    assert len(classes) == 18 and all(name.startswith(kind) for name, kind in classes.items())


def test_ratings_are_read_as_movielens_separates_them():
    pairs = ratings(0)
    assert answers({"r.dat": lines(*pairs, separator="::")})[1].edges == len(pairs)


def test_graphs_in_one_table_stand_side_by_side_with_their_nodes_rows():
    edges = lines(("u", "graph_id", "v"), *((a, g, b) for g in (4, 7) for a, b in PAIRS))
    rows = ((g, n, f"c{g}{n % 2}") for n in CLUB for g in (7, 4))
    graph = graph_of({"e.csv": edges, "n.csv": lines(("Graph_ID", "node_id", "class"), *rows)})
    assert (graph.nodes, graph.edges, graph.components, graph.warnings) == (68, 156, 2, ())
    assert classes_of(graph) == {f"graph {g}: {n}": f"c{g}{n % 2}" for n in CLUB for g in (4, 7)}
    assert graph_of({"e.csv": edges}, graphs="").nodes == 34
    assert not graph_of({"e.csv": edges, "g.csv": "graph_id,label\n4,0\n7,1\n"}).classes


def test_a_column_that_may_only_name_a_relation_is_asked_about():
    rows = ((*pair, kind) for kind in ("work", "sport") for pair in PAIRS)
    graphs = answers({"e.csv": lines(("from", "to", "network"), *rows)})
    assert [graph.nodes for graph in graphs] == [68, 34]


@pytest.mark.parametrize("shared", [0, 3])
def test_node_tables_with_the_same_columns_are_stacked(shared):
    whole = with_nodes(("id", "class", "age"), lambda n: (n, "ab"[n % 2], n * n))
    header, *rows = whole["n.csv"].splitlines(keepends=True)
    top, below = header + "".join(rows[: 20 + shared]), header.upper() + "".join(rows[20:])
    graph = graph_of({"e.csv": whole["e.csv"], "n1.csv": top, "n2.csv": below})
    assert (graph.digest, graph.warnings) == (graph_of(whole).digest, ())


def test_tables_that_give_one_id_to_different_nodes_are_refused():
    files = with_nodes(("id", "class", "age"), lambda n: (n, "ab"[n % 2], n * n))
    files["m.csv"] = lines(("id", "class", "age"), *((n, "c", 9) for n in range(9)))
    with pytest.raises(Refusal, match='same ids different values of "class"'):
        reading(files)


def test_the_second_and_third_table_must_agree_too():
    parts = {"a.csv": range(10), "b.csv": range(10, 25), "c.csv": range(20, 34)}
    files = {
        name: lines(("id", "class", "age"), *((n, name[0], n) for n in parts[name]))
        for name in parts
    }
    with pytest.raises(Refusal, match=r"b\.csv and c\.csv give the same ids different values"):
        reading(files | {"e.csv": lines(("source", "target"), *PAIRS)})


def test_a_node_table_that_was_written_twice_is_read_once_or_names_the_repeat():
    files = with_nodes(("name", "class"), lambda n: (n, "ab"[n % 2]))
    assert graph_of(files | {"n.csv": files["n.csv"] * 2}).digest == graph_of(files).digest
    with pytest.raises(Refusal, match='the id "0" is on line 2 too'):
        reading(files | {"n.csv": files["n.csv"] + files["n.csv"].replace(",a", ",c")})


PARTS = {"train": range(20), "val": range(20, 26), "test": range(26, 34)}
CLASSES = with_nodes(("id", "class"), lambda n: (n, "ab"[n % 2]))


@pytest.mark.parametrize(
    "files",
    [
        {f"{part}ing.txt": lines(*zip(nodes)) for part, nodes in PARTS.items()},
        {f"club_{p}_ids.csv": lines(["node"], *zip(nodes)) for p, nodes in PARTS.items()},
        {f"idx_{part}.txt": lines(nodes, separator=" ") for part, nodes in PARTS.items()},
        {f"{p}_mask.txt": lines(*([int(n in nodes)] for n in CLUB)) for p, nodes in PARTS.items()},
        {"split.json": json.dumps({part: list(nodes) for part, nodes in PARTS.items()})},
    ],
)
def test_lists_of_nodes_are_the_split(files):
    graph = graph_of(CLASSES | files)
    assert [list(part) for part in graph.splits[0]] == [*map(list, PARTS.values())]
    assert graph.has_identity_features and not graph.warnings


def test_the_classes_of_a_graph_called_test_are_no_split():
    graph = graph_of({"test_edges.txt": lines(*PAIRS), "test_labels.txt": "0\n1\n" * 17})
    assert (graph.classes, graph.splits) == (2, ())


def test_a_node_table_for_each_part_is_the_split_too():
    tables = {
        f"{part}.csv": lines(("id", "class"), *((n, "ab"[n % 2]) for n in nodes))
        for part, nodes in PARTS.items()
    }
    graph = graph_of({"e.csv": CLASSES["e.csv"]} | tables)
    names = [[int(graph.node_name(node)) for node in part] for part in graph.splits[0]]
    assert names == [*map(list, PARTS.values())] and graph.labelled == 34


def test_the_last_of_many_columns_is_the_class_only_if_it_is_unlike_them():
    flags = np.random.default_rng(0).integers(2, size=(34, 30))

    def files(last):
        return {"e.csv": lines(*PAIRS), "x.txt": lines(*((n, *flags[n], last(n)) for n in CLUB))}

    assert graph_of(files(lambda n: n % 3)).classes == 3
    graphs = answers(files(lambda n: n % 2))
    assert [(graph.classes, graph.features.shape[1]) for graph in graphs] == [(2, 30), (0, 31)]


def as_arrays(y, **masks):
    return {"g.npz": npz(edge_index=RING, y=y, **masks)}


def as_tables(y, **masks):
    nodes = pd.DataFrame({"id": range(30), "class": y, **masks}).to_csv(index=False)
    return {"e.csv": lines(*RING.T), "n.csv": nodes}


@pytest.mark.parametrize("saved", [as_arrays, as_tables])
@pytest.mark.parametrize("values", [[-1, 0, 1], [-100, 1, 2], ["Unknown", "a", "b"]])
def test_masks_settle_what_means_no_class_and_otherwise_the_user_does(saved, values):
    y, is_marked, part = np.tile(values, 10), np.arange(30) % 3 == 0, np.arange(30) // 10

    def masks(holding):
        names = ("train_mask", "val_mask", "test_mask")
        return {name: (part == n) & (~is_marked | (n in holding)) for n, name in enumerate(names)}

    assert graph_of(saved(y, **masks([0, 1, 2]))).labelled == 30
    assert graph_of(saved(y, **masks([]))).labelled == 20
    for files in (saved(y), saved(y, **masks([2]))):
        assert [(g.classes, g.labelled) for g in answers(files)] == [(2, 20), (3, 30)]


@pytest.mark.parametrize("saved", [as_arrays, as_tables])
def test_minus_one_beside_one_other_value_is_a_class_and_any_value_can_mean_none(saved):
    assert graph_of(saved(np.tile([-1, 1], 15))).class_names == ("-1", "1")
    assert graph_of(saved(np.tile([0, 1, 2], 10)), unlabelled="0").class_names == ("1", "2")


def test_rows_with_no_ids_are_asked_about_if_the_edges_fit_either_first_number():
    files = {"e.txt": lines(*((n, n + 1) for n in range(1, 9))), "y.txt": "a\na\nb\nb\nb\n" * 2}
    assert [classes_of(graph)["2"] for graph in answers(files)] == ["b", "a"]


def test_a_column_of_any_array_can_be_the_class():
    info = np.stack([np.arange(34) % 2, np.arange(34) % 5], axis=1)
    arrays = {"A": nx.to_numpy_array(CLUB), "info": info}
    files = {"g.mat": written(lambda file: scipy.io.savemat(file, arrays))}
    assert reading(files).menus["label"].options == ("", "info 1", "info 2")
    files = {"g.npz": npz(**arrays)}
    assert [list(graph.labels) for graph in answers(files, label="info")] == info.T.tolist()


BOTH_WAYS = {
    "g.graphml": '<graphml><key id="w" for="edge" attr.name="weight"/><graph edgedefault="{}">'
    '<edge source="1" target="2"><data key="w">2</data></edge>'
    '<edge source="2" target="1"><data key="w">3</data></edge></graph></graphml>',
    "g.gexf": '<gexf><graph defaultedgetype="{}"><edges><edge source="1" target="2" weight="2"/>'
    '<edge source="2" target="1" weight="3"/></edges></graph></gexf>',
    "g.csv": "Source,Target,Type,Weight\n1,2,{0},2\n2,1,{0},3\n",
    "g.gml": "graph [ directed {1} edge [ source 1 target 2 weight 2 ] "
    "edge [ source 2 target 1 weight 3 ] ]",
    "g.json": '{{"directed": {2}, "links": [[1, 2, 2], [2, 1, 3]]}}',
    "g.net": "*Vertices 2\n*{3}\n1 2 2\n2 1 3\n",
    "out.g": "% {4} weighted\n1 2 2\n2 1 3\n",
}


@pytest.mark.parametrize("name", BOTH_WAYS)
def test_two_edges_add_up_where_the_file_says_that_they_have_no_direction(name):
    for words, weight in (("undirected 0 false Edges sym", 5), ("directed 1 true Arcs asym", 3)):
        graph = graph_of({name: BOTH_WAYS[name].format(*words.split())})
        assert named_edges(graph) == {frozenset("12"): weight}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"edge.csv": "0,1\n1,2\n", "num-node-list.csv": "3\n"}, "edge_weight.csv"),
        ({"edge.csv": "0,1\n1,2\n", "num-node-list.csv": "3\n"}, "edge-feat.csv"),
        ({"T_A.txt": "1,2\n2,3\n", "T_graph_indicator.txt": "1\n1\n1\n"}, "T_edge_attributes.txt"),
    ],
)
def test_a_datasets_one_edge_attribute_is_the_weight_and_one_of_several_can_be(files, name):
    assert list(graph_of(files | {name: "0.5\n4\n"}).adjacency.data) == [0.5, 0.5, 4, 4]
    several = files | {name: "1,2\n3,7\n"}
    assert warned(graph_of(several), "could be the weight")
    assert graph_of(several, weight="attribute 2").adjacency.max() == 7


TOWNS = {
    "cp1252": "Château Orléans Nîmes Århus Köln",
    "cp1250": "Łódź Kraków Gdańsk Poznań Opole",
    "cp1251": "Тула Самара Курск Воронеж Уфа",
    "cp1253": "Αθήνα Πάτρα Βόλος Χανιά Λάρισα",
    "gbk": "南京 天津 重庆 武汉 西安",
    "cp932": "東京 大阪 京都 札幌 福岡",
    "cp949": "서울 부산 대구 인천 광주",
}


@pytest.mark.parametrize("encoding", TOWNS)
def test_names_come_back_from_excels_encodings_and_from_the_one_that_xml_declares(encoding):
    towns = nx.complete_graph(TOWNS[encoding].split())
    graph = graph_of({"g.csv": lines(("from", "to"), *towns.edges).encode(encoding)})
    assert graph.node_names == tuple(towns) and noted(graph, "as UTF-8 if any looks wrong")
    nodes = "".join(f'<node id="{town}"/>' for town in towns)
    xml = f'<?xml version="1.0" encoding="{encoding}"?><graphml><graph>{nodes}</graph></graphml>'
    assert graph_of({"g.txt": xml.encode(encoding)}).node_names == tuple(towns)


def test_a_name_reads_the_same_in_two_files_whatever_the_guess():
    random = np.random.default_rng(0)
    names = ["Søren", "José", "Zoë", "Åsa", "Nuño", "Hélène", "Müller", "Ann", "Bo"]
    for _ in range(20):
        ring = nx.cycle_graph(random.permutation(names)[:6])
        edges = lines(("from", "to"), *ring.edges)
        nodes = lines(("id", "class"), *((name, "ab"[len(name) % 2]) for name in ring))
        files = {"e.csv": edges.encode("cp1252"), "n.csv": nodes.encode("cp1252")}
        assert graph_of(files).nodes == 6


def test_stray_bytes_never_make_one_node_of_two():
    for pad in (0, 60_000):
        text = "from,to\nÁvila,León\n".encode() + b"a,b\n" * pad + b"Ren\xe9,Ren\xe8\n"
        assert graph_of({"g.csv": text}).nodes == 4 + 2 * bool(pad)
    names = np.array([b"Ren\xe9", b"Ren\xe8"])
    assert graph_of({"g.npz": npz(edges=[[0, 1]], node_names=names)}).nodes == 2


def test_a_table_is_read_under_any_suffix_and_prose_beside_it_is_left_out():
    edges, nodes = CLASSES.values()
    files = {
        "g.edge": edges,
        "g.data": nodes,
        "about": "Zachary's club.\nIt split in two, in 1972.",
    }
    for graph in (graph_of(files), graph_of({"g.zip": zipped(files)})):
        assert graph.digest == graph_of(CLASSES).digest and warned(graph, "Left out about")
    ragged = lines(*([node, *CLUB[node]] for node in CLUB))
    assert named_edges(graph_of({"g.nbrs": ragged})) == EDGES
    assert named_edges(graph_of({"g.net": edges})) == EDGES


def test_a_choice_that_the_files_lack_is_an_error_in_python_and_waits_on_the_page(tmp_path):
    files = with_nodes(("id", "class", "age"), lambda n: (n, "ab"[n % 2], n * n))
    found = reading(files, label="party", features=("age", "pay"))
    assert found.idle == {"label": "party", "features": ("pay",)}
    assert found.graph.digest == graph_of(files).digest
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(gcnviz.UserError, match=r'no column "party". Its columns are "class"'):
        gcnviz.load(tmp_path, label="party")

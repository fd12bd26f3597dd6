"""A guess or a loss is a warning, two readings that fit are a question, and the rest is read."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gcnviz
from gcnviz.data.files import ReadingWarning, Refusal
from tests.data.writers import graph_of, named_edges, noted, reading, warned, written, zipped

CLUB = nx.karate_club_graph()
PAIRS = list(CLUB.edges)
EDGES = {frozenset(map(str, pair)): 1 for pair in PAIRS}


def lines(*rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def with_nodes(header, row):
    return {"e.csv": lines(("source", "target"), *PAIRS), "n.csv": lines(header, *map(row, CLUB))}


def refusal_of(files, **choices):
    with pytest.raises(Refusal) as caught:
        reading(files, **choices)
    assert "--" not in str(caught.value)
    return caught.value


@pytest.mark.parametrize(
    "text",
    [
        lines(("Person A", "Person B"), *PAIRS),
        lines(("No.", "u", "v"), *((n + 1, *pair) for n, pair in enumerate(PAIRS))),
        lines(("#", "source", "target"), *((n, *pair) for n, pair in enumerate(PAIRS))),
        lines(("source", "target"), *PAIRS[:9], ("source", "target"), *PAIRS[9:]),
        lines(*([node, *CLUB[node]] for node in CLUB)),
        lines(("node", "neighbours"), *([node, *CLUB[node]] for node in CLUB)),
        lines(*([f"{node}:", *CLUB[node]] for node in CLUB), separator=" "),
        lines(*PAIRS[:9], ["# checked, by Ann, twice"], *PAIRS[9:]),
    ],
)
def test_a_plain_layout_is_read_with_no_warning(text):
    graph = graph_of({"g.txt": text})
    assert (named_edges(graph), graph.warnings) == (EDGES, ())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lines((34, 78), *PAIRS), "as the numbers of nodes and edges"),
        (lines(("a", "b"), *((n, ";".join(map(str, CLUB[n]))) for n in CLUB)), "several nodes"),
        (lines(*PAIRS, ["#3", 30]), 'Skipped as comments in g.txt, though like its rows: "#3,30"'),
        (lines(*((*pair, 1) for pair in PAIRS), (3, 30, 0)), "Dropped 1 edge of weight zero"),
    ],
)
def test_a_guess_is_read_with_a_warning(text, words):
    graph = graph_of({"g.txt": text})
    assert named_edges(graph) == EDGES and warned(graph, words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ann,bo\ncy,di\ndi,ed\ncy,ed\n", "If that is an edge, add a header"),
        ("source,target\nann,bo\nAnn,cy\n", 'only capitals or leading zeros differ: "ann", "Ann"'),
        ("source,target\nann,bo\nbo,NA\n", 'may mean that there is none: "NA"'),
        ('source,target\n"ann,bo\ncy",di\n', "as a stray quote gives"),
        ("source,target,minutes\na,b,2\nb,c,9\n", 'Took "minutes" as the weight'),
        ("source,target,calls,texts\na,b,2,1\nb,c,9,3\n", '"calls", "texts" could be the weight'),
        ("source,target,weight\na,b,2\nb,a,3\n", "1 edge whose two directions differ"),
        ("source,target,weight\na,b,2\na,b,2\n", "1 repeated edge, adding the weights"),
        ("source,target,weight\na,b,2\nb,c\n", "1 row with too few cells, first on line 3"),
        ("source,target\na,a\n", "has no edges"),
        (lines(*((node, node % 3) for node in CLUB)), "may be a table of nodes"),
    ],
)
def test_what_may_be_a_slip_in_an_edge_list_is_named(text, words):
    assert warned(graph_of({"g.csv": text}), words)


@pytest.mark.parametrize(
    ("header", "row", "words"),
    [
        (("id", "class"), lambda n: (n + 1, n % 2), "count their ids differently"),
        (("class", "x"), lambda n: (n % 2, n / 7), "rows were taken as the nodes in order"),
        (("id", "mass"), lambda n: (n, f"{n + 50} kg"), 'not plain numbers: "mass"'),
        (("id", "y"), lambda n: (n, n / 7), 'Did not take "y" as the class'),
        (("id", "class"), lambda n: (n, ["a", "b", "a;b"][n % 3]), 'one class of "a;b"'),
        (("id", "class"), lambda n: (n, ["EU", "AS", "NA"][n % 3]), '"NA" counts as none'),
    ],
)
def test_what_may_be_a_slip_in_a_node_table_is_named(header, row, words):
    assert warned(graph_of(with_nodes(header, row)), words)


@pytest.mark.parametrize(("last", "is_doubted"), [("x", False), ("y", True)])
def test_rows_that_begin_like_comments_are_rows(last, is_doubted):
    """They are doubted only if they share no cell with the plain rows."""
    nodes = f"id,class\n% fat,x\nage,y\n# of kids,x\npay,{last}\n"
    graph = graph_of({"e.csv": "% fat,age\nage,pay\n# of kids,age\n", "n.csv": nodes})
    assert graph.node_names == ("% fat", "age", "# of kids", "pay")
    assert (graph.edges, list(graph.labels)) == (3, [0, 1, 0, "xy".index(last)])
    assert ["like comments" in warning for warning in graph.warnings] == [True] * is_doubted


@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_symmetric_matrix_keeps_its_first_row(scale):
    matrix = np.triu(np.arange(36).reshape(6, 6), 1) * scale
    graph = graph_of({"m.txt": lines(*(matrix + matrix.T))})
    assert np.array_equal(graph.adjacency.toarray(), matrix + matrix.T)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml])
def test_a_lone_attribute_in_a_graph_file_is_no_weight(write):
    original = nx.Graph([(*pair, {"sign": pair[0] % 2}) for pair in PAIRS])
    files = {f"g.{write.__name__.split('_')[1]}": written(lambda file: write(original, file))}
    assert graph_of(files).edges == 78 and warned(graph_of(files), '"sign" could be the weight')


def test_a_spreadsheets_percentages_and_money_are_numbers():
    plain = with_nodes(("id", "p", "m"), lambda n: (n, n * n / 100, 1000 * n - 3000))
    money = [f'"${n - 3},000"' if n > 3 else f'"(${3 - n},000)"' if n < 3 else "$0" for n in CLUB]
    styled = with_nodes(("id", "p", "m"), lambda n: (n, f"{n * n}%", money[n]))
    assert np.allclose(graph_of(styled).features, graph_of(plain).features)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (("id", "class", "split"), lambda n: (n, n % 2, ["train", "valid", "test"][n % 3])),
        (
            ("id", "class", "train_mask", "val_mask", "test_mask"),
            lambda n: (n, n % 2, *(n % 3 == part for part in range(3))),
        ),
    ],
)
def test_a_split_in_a_node_table_is_the_split_and_no_feature(header, row):
    graph = graph_of(with_nodes(header, row))
    assert [list(part) for part in graph.splits[0]] == [list(range(n, 34, 3)) for n in range(3)]
    assert graph.has_identity_features and not graph.warnings


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (lines(*((n, *pair) for n, pair in enumerate(PAIRS))), [77, 78]),
        (lines(*([n, *((n + step) % 20 for step in (1, 3, 7))] for n in range(20))), [19, 60]),
        ("source,target,weight\na,b,1\nb,c,NA\nc,d,-2\nd,a,3\n", [2, 4]),
        (lines(*np.where(nx.to_numpy_array(CLUB), 0.5, -0.1)), [78, 561]),
    ],
)
def test_each_way_on_that_a_refusal_offers_reads_the_file(text, edges):
    offers = refusal_of({"g.txt": text}).offers
    assert [graph_of({"g.txt": text}, **offer.choices).edges for offer in offers] == edges


def test_a_refusal_still_has_the_menus():
    files = with_nodes(("id", "class"), lambda n: (n, n % 2))
    menus = refusal_of(files | {"e.csv": "from,to,weight\n0,1,NA\n"}).menus
    assert menus["weight"] == ("weight", ("", "weight"))
    assert {name: menu.value for name, menu in menus.items()}.items() >= {
        "source": "from",
        "label": "class",
    }.items()


def test_ids_that_match_no_edge_are_joined_by_row_order_only_when_asked():
    files = with_nodes(("Staff ID", "class"), lambda n: (f"S-{33 - n}", n % 2))
    refusal = refusal_of(files)
    assert '"S-33", "S-32", "S-31", match no edge' in str(refusal)
    assert warned(graph_of(files, **refusal.offers[0].choices), "though it has ids of its own")


def test_python_shows_warnings_and_is_told_the_keyword_to_go_on_with(tmp_path):
    (path := tmp_path / "g.csv").write_text("source,target,sign\na,b,1\nb,c,-1\n")
    with pytest.raises(gcnviz.UserError, match=r'--keep "positive" \(in Python, keep="positive"\)'):
        gcnviz.load(path)
    with pytest.warns(ReadingWarning, match='Took "sign" as the weight'):
        assert gcnviz.load(path, keep="positive").edges == 1


def test_every_file_and_column_is_used_or_listed():
    files = {"e.csv": "source,target,kind\na,b,x\nb,c,y\n", "x.npy": "0", "README.md": "Hello"}
    graph = graph_of({"g.zip": zipped(files)})
    assert warned(graph, '"x.npy"') and noted(graph, '"README.md"') and noted(graph, '"kind"')


@pytest.mark.parametrize(
    ("name", "text", "layout"),
    [
        ("g.txt", "// made by hand\ndigraph G {\n a -> b\n}\n", "Graphviz DOT"),
        ("g.txt", "c a comment\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("g.txt", "1 Ann\n2 Bo\n#\n1 2\n", "Trivial Graph Format"),
        ("g.dat", "DL N=3\nformat=edgelist1\ndata:\n1 2\n", "UCINET"),
        ("g.adjlist", "0 2\n1 {}\n2 {}\n", "multiline adjacency list"),
        ("g.pt", "PK", "pickle"),
        ("g.mat", "MATLAB 7.3 MAT-file", "version 7.3"),
    ],
)
def test_a_layout_that_is_not_read_is_named(name, text, layout):
    assert layout in str(refusal_of({name: text}))


@pytest.mark.parametrize("style", ["json", "triples", "numbers in a cell", "values in a cell"])
def test_a_bag_of_features_is_the_same_in_each_layout(style):
    bag = np.random.default_rng(0).random((34, 9)) < 0.4
    bag[:, 8] = True
    order = [int(n) for n in np.random.default_rng(1).permutation(34)]
    has = {node: np.flatnonzero(bag[node]).tolist() for node in order}
    cells = has if style.startswith("numbers") else {node: bag[node] + 0 for node in order}
    triples = ((node, feature, 1) for node in has for feature in has[node])
    rows = ((node, ",".join(map(str, cell))) for node, cell in cells.items())
    features = {
        "json": {"features.json": json.dumps(has)},
        "triples": {"f.csv": lines(("node_id", "feature_id", "value"), *triples)},
    }.get(
        style,
        {"f.txt": lines(("node_id", "feature", "x"), *((*r, 0) for r in rows), separator="\t")},
    )
    graph = graph_of(with_nodes(("id", "class"), lambda n: (n, n % 2)) | features)
    nodes = list(map(int, graph.node_names))
    assert np.array_equal(gcnviz.graph.dense(graph.features), bag[nodes])
    assert list(graph.labels) == [node % 2 for node in nodes] and not graph.warnings


def test_an_ogb_folder_keeps_its_graphs_apart_and_one_graph_its_split(tmp_path):
    def folder(**tables):
        for name, text in tables.items():
            inner = "split/time" if name in ("train", "valid", "test") else "raw"
            (tmp_path / inner).mkdir(parents=True, exist_ok=True)
            (tmp_path / inner / f"{name.replace('_', '-')}.csv").write_text(text)
        return gcnviz.load(tmp_path)

    two = folder(edge="0,1\n1,2\n0,1\n", num_node_list="3\n2\n", num_edge_list="2\n1\n")
    assert {*named_edges(two)} == {*map(frozenset, ["01", "12", "34"])}
    split = {"train": "4\n0\n", "valid": "1\n", "test": "3\n"}
    one = folder(num_node_list="5\n", num_edge_list="3\n", node_label="0\n1\n\n1\n0\n", **split)
    assert list(one.labels) == [0, 1, -1, 1, 0]
    assert [list(part) for part in one.splits[0]] == [[0, 4], [1], [3]]


def test_pajeks_sections_add_up_and_equal_labels_stay_apart():
    text = '*Vertices 4\n1 "A b" 0.1 0.2\n2 "A b"\n*Arcs\n1 2 2.5 c Red\n*Edgeslist\n3 1 2 4\n'
    graph = graph_of({"g.net": text})
    assert named_edges(graph) == {frozenset("12"): 2.5} | {frozenset(f"3{n}"): 1 for n in "124"}


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_table_of_twelve_thousand_columns_is_read(quote):
    values = np.random.default_rng(0).integers(3, size=(6, 12_000))
    values[:2] = [[0], [1]]
    table = (
        pd.DataFrame(values)
        .add_prefix("a_word_")
        .set_axis([f"{quote}{n}{quote}" for n in range(6)])
    )
    nodes = table.to_csv(index_label="id", quoting=3)
    graph = graph_of({"e.csv": "source,target\n0,1\n2,3\n4,5\n", "n.csv": nodes}, label="")
    assert graph.features.shape == values.shape


def shuffled_students(**columns):
    order = np.random.default_rng(0).permutation(34)
    return pd.DataFrame({**columns, "student": order, "class": order % 2})


@pytest.mark.parametrize("index", [None, "index", "rank"])
def test_a_row_index_that_could_be_the_ids_is_asked_about(index):
    files = {"e.csv": lines(*PAIRS), "n.csv": shuffled_students().to_csv(index_label=index)}
    offers = [offer.choices["node"] for offer in refusal_of(files).offers]
    assert offers == [index or "column 1", "student"]
    graph = graph_of(files, node="student")
    assert list(graph.labels) == [int(name) % 2 for name in graph.node_names]


def test_a_row_index_beside_a_column_called_id_is_passed_over():
    nodes = shuffled_students().rename(columns={"student": "id"}).to_csv()
    graph = graph_of({"e.csv": lines(*PAIRS), "n.csv": nodes})
    assert list(graph.labels) == [int(name) % 2 for name in graph.node_names] and not graph.warnings


def test_a_column_called_id_wins_with_a_warning_if_another_holds_the_nodes_too():
    nodes = shuffled_students(id=range(34)).to_csv(index=False)
    assert warned(graph_of({"e.csv": lines(*PAIRS), "n.csv": nodes}), '"student" could be them')


@pytest.mark.parametrize("name", ["p{}x", "{}"])
def test_a_survey_of_friends_is_asked_about(name):
    rows = [[name.format((n + step) % 9 + 1) for step in (0, 1, 3)] for n in range(9)]
    files = {"g.csv": lines(("name", "friend1", "friend2"), *rows)}
    graphs = [graph_of(files, **offer.choices) for offer in refusal_of(files).offers]
    assert [graph.edges for graph in graphs] == [9, 18] and graphs[1].warnings == ()


def test_a_third_column_of_nodes_is_warned_of():
    text = "from,to,cc\nann,bo,cy\nann,cy,di\nbo,di,ann\n"
    assert warned(graph_of({"g.csv": text}), 'the nodes that are named in "cc"')


@pytest.mark.parametrize("name", ["p{}", "1{:02}"])
def test_pandas_default_header_is_no_edge(name):
    table = pd.DataFrame([[name.format(node) for node in pair] for pair in PAIRS])
    graph = graph_of({"g.csv": table.to_csv(index=False)})
    assert (graph.nodes, graph.edges) == (34, 78)


@pytest.mark.parametrize("features", [np.eye(34, 5, dtype=int), np.eye(34, 5) + 0.5])
def test_pandas_default_header_is_no_node(features):
    files = {"e.csv": lines(*PAIRS), "x.csv": pd.DataFrame(features).to_csv(index=False)}
    graph = graph_of(files, label="")
    assert graph.features.shape == (34, 5)


def test_tables_as_r_writes_them_need_no_warning():
    numbered = [(f'"{n + 1}"', *pair) for n, pair in enumerate(PAIRS)]
    matrix = nx.to_numpy_array(CLUB, weight=None).astype(bool)
    named = [[f'"n{n}"', *(str(cell).upper() for cell in row)] for n, row in enumerate(matrix)]
    for text in (
        lines(('""', '"V1"', '"V2"'), *numbered),
        lines(('"V1"', '"V2"'), *numbered, separator=" "),
        lines([row[0] for row in named], *named, separator=" "),
    ):
        graph = graph_of({"g.txt": text})
        assert (graph.nodes, graph.edges, graph.warnings) == (34, 78, ())


def test_names_cut_at_their_spaces_are_warned_of():
    text = "\n".join(nx.generate_adjlist(nx.grid_2d_graph(3, 3)))
    assert warned(graph_of({"g.adjlist": text}), "half a bracket")


def test_pajek_keeps_the_attributes_that_networkx_writes():
    graph = graph_of({"g.net": "\n".join(nx.generate_pajek(CLUB))})
    assert graph.class_names == ("Mr. Hi", "Officer") and graph.warnings == ()


def test_a_matrix_of_distances_is_warned_of():
    places = np.random.default_rng(0).random(8)
    assert warned(graph_of({"d.csv": lines(*abs(places - places[:, None]))}), "may hold distances")


def test_a_split_in_codes_is_no_feature_and_a_second_class_is_named():
    files = with_nodes(("id", "class", "label", "split"), lambda n: (n, n % 2, n // 17, n % 3))
    graph = graph_of(files)
    assert warned(graph, 'Left out "split"') and warned(graph, '"label" could be it too')
    assert not any("split" in name for name in graph.feature_names)

"""How the columns of edge lists, matrices and node tables are chosen."""

import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp

from gcnviz.errors import UserError
from gcnviz.graph import dense
from tests.data.writers import graph_of, named_edges, noted, reading, warned

RING = "source,target\n" + "".join(f"{node},{(node + 1) % 6}\n" for node in range(6))


def with_nodes(**columns):
    rows = zip(["id", *range(6)], *([name, *cells] for name, cells in columns.items()), strict=True)
    return {"edges.csv": RING, "nodes.csv": "\n".join(",".join(map(str, row)) for row in rows)}


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 1\n3 4\n",
        "# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n3\t4\n",
        "#Nodes 4\n#Edges 4\n1 2\n2 3\n#more\n3 1\n3 4\n",
        "% sym unweighted\n% 4 4 4\n1 2 \n2 3 \n3 1 \n3 4 \n",
        "Id,Type,Target,Source\n7,Directed,1,2\n8,Directed,2,3\n9,Directed,3,1\n5,Directed,3,4\n",
        '"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,1\n"4",3,4\n',
        "1,2.0\n2,3.0\n3,1.0\n3,4.0\n",
        "1 -> 2\n2 -> 3\n3 -> 1\n3 -> 4\n",
        "day,home,away\nMon,1,2\nMon,2,3\nTue,3,1\nWed,3,4\n",
        "1,2,1200000000\n2,3,1200000001\n3,1,1200000002\n3,4,1200000003\n",
        '"","V1","V2","V3","V4"\n"1",0,1,1,0\n"2",1,0,1,0\n"3",1,1,0,1\n"4",0,0,1,0\n',
        ";4;3;2;1\n1;;1;1;NA\n2;;1;NA;\n3;1;NA;;\n4;NA;;;\n",
    ],
)
def test_common_layouts_give_the_same_edges(text):
    expected = dict.fromkeys(map(frozenset, ["12", "23", "31", "34"]), 1)
    assert named_edges(graph_of({"g.txt": text})) == expected


def test_a_hashtag_is_a_node_and_no_comment():
    assert graph_of({"g.csv": "source,target\n#python,#java\n#java,rust\n"}).edges == 2


def test_the_two_sides_of_a_bipartite_konect_file_stay_apart():
    assert graph_of({"out.clubs": "% bip unweighted\n1 1\n1 2\n2 2\n"}).nodes == 4


def test_the_edge_table_is_found_whatever_the_files_are_called():
    files = with_nodes(group="aaabbb")
    swapped = {"a.csv": files["nodes.csv"], "b.csv": files["edges.csv"]}
    assert graph_of(swapped).digest == graph_of(files).digest


def test_columns_can_be_chosen_in_any_letter_case():
    files = {"g.csv": "From,To,Via,Calls,Hours\na,b,c,2,5\nb,c,d,3,7\n"}
    graph = graph_of(files, source="from", target="VIA", weight="hours")
    assert named_edges(graph) == {frozenset("ac"): 5, frozenset("bd"): 7}


def test_the_reported_choices_read_the_same_graph_again():
    files = with_nodes(group="aaabbb", size=[1.5, 2, 3, 4, 5, 7])
    first = reading(files)
    assert reading(files, **vars(first.choices)).graph.digest == first.graph.digest
    assert first.menus["source"].options == ("source", "target")
    assert first.menus["node"].options[:3] == ("id", "group", "size")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,weight\na,b,1\nb,c,-2\n", 'line 3, column "weight".*negative'),
        ("source,target,weight\na,b,1\n\nb,c,inf\n", "line 4.*not a finite number"),
        ("source,target,weight\na,b,NaN\nb,c,1\n", "line 2.*not a finite number"),
        ("source,target\na,b\nc,\n", 'line 3: the edge has no node in the column "target"'),
        ('source,target\na,b\n"c,d\n', "quote opened on line 3"),
        ("source,target\na,b\nc,d,e\n", "line 3 has more cells"),
        ("source,target\n", "no rows below"),
        ("\n\n", "is empty"),
        ("a\nb\nc\n", "one column"),
        ("<!DOCTYPE html>\n<html lang=en>\n", "is a web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS pointer"),
        ("id,class\na,x\nb,y\nc,x\n", "looks like a node table"),
        (",a,b,c\na,0,1,x\nb,1,0,0\nc,1,0,0\n", 'line 2, column "c": "x"'),
        (",a,b,c\na,0,1,1\nb,1,0,0\n", 'no row for "c"'),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(text, message):
    with pytest.raises(UserError, match=rf"^g\.csv.*{message}"):
        graph_of({"g.csv": text})


@pytest.mark.parametrize("text", ["from,to,sign\na,b,-1\nb,c,2\n", ",a,b,c\na,,-1,\nb,,,2\nc,,,\n"])
def test_a_signed_graph_can_be_read_without_its_weights(text):
    graph = graph_of({"g.csv": text}, weight="")
    assert named_edges(graph) == {frozenset("ab"): 1, frozenset("bc"): 1}


@pytest.mark.parametrize(
    ("text", "weight", "note"),
    [
        ('source,target,weight\na,b,"1,234"\n', 1234, "thousands separator"),
        ("source;target;weight\na;b;1,234\n", 1.234, "decimal mark"),
    ],
)
def test_a_comma_in_a_number_follows_the_separator_and_is_noted(text, weight, note):
    graph = graph_of({"g.csv": text})
    assert graph.adjacency.max() == weight
    assert noted(graph, note) != warned(graph, note) == (";" in text)


def test_a_node_id_with_two_different_rows_is_refused():
    with pytest.raises(UserError, match='line 8: the id "0" is on line 2 too'):
        files = with_nodes(group="aaabbb")
        graph_of(files | {"nodes.csv": files["nodes.csv"] + "\n0,b"})


def test_an_edge_to_a_node_with_no_feature_row_is_kept_and_reported():
    graph = graph_of(
        with_nodes(group="aaabbb", size=[3, 1, 4, 1, 5, 9.5]) | {"edges.csv": RING + "5,9"}
    )
    assert (graph.nodes, graph.edges, graph.labelled) == (7, 7, 6)
    assert warned(graph, 'Kept 1 node with no row in nodes.csv: "9"')


def test_a_node_with_no_edge_is_kept():
    graph = graph_of(with_nodes(group="aaabbb") | {"edges.csv": "source,target\n0,1\n"})
    assert (graph.nodes, graph.components) == (6, 5)


def test_two_possible_classes_are_offered_and_neither_becomes_a_feature():
    found = reading(with_nodes(party="aaabbb", town="xyxyxy"))
    assert found.ambiguous and found.candidates == ("party", "town")
    assert found.graph.classes == 0 and found.choices.features == ()


def test_the_class_never_leaks_into_the_features():
    files = with_nodes(party="aaabbb", code="111222", size=[3, 1, 4, 1, 5, 9.5])
    for features in (None, ("party", "code", "size")):
        assert reading(files, label="party", features=features).choices.features == ("size",)


def test_nodes_with_no_class_are_unlabelled():
    graph = graph_of(with_nodes(group=["a", "a", "", "b", "NA", "b"]))
    assert list(graph.labels) == [0, 0, -1, 1, -1, 1]


def test_classes_sort_as_people_count():
    graph = graph_of(with_nodes(line=["10", "7bis", "2", "7", "2", "10"]), label="line")
    assert graph.class_names == ("2", "7", "7bis", "10")


def test_a_graph_with_text_classes_is_the_same_in_another_process():
    files = with_nodes(group=["pear", "fig", "plum"] * 2, town="xxyyxx")
    script = (
        "from gcnviz.data.files import Choices, read;"
        f"print(read({ {n: t.encode() for n, t in files.items()} }, Choices()).graph.digest)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == graph_of(files).digest


def test_no_features_means_a_sparse_identity():
    features = graph_of({"g.csv": RING}).features
    assert sp.issparse(features) and np.array_equal(dense(features), np.eye(6))


def test_measurements_are_standardised_and_gaps_take_the_mean():
    graph = graph_of(with_nodes(group="aaabbb", size=[10, 30, "", 10.0, 30, "n/a"]))
    assert graph.features.ravel() == pytest.approx([-1, 1, 0, -1, 1, 0])
    assert warned(graph, "Filled 2 missing feature values")


def test_counts_are_kept_as_they_are():
    graph = graph_of(with_nodes(group="aaabbb", cat="200100", dog="030004"))
    assert graph.scaling == "rows" and graph.features.sum() == 10


def test_a_text_column_becomes_one_feature_a_value():
    graph = graph_of(with_nodes(group="aaabbb", town="xyzxyz"))
    assert np.array_equal(dense(graph.features), np.tile(np.eye(3), (2, 1)))

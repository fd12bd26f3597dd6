"""Small inputs after public files and bug reports, each with the outcome that is right."""

import json
import re

import gcnviz
from gcnviz.data.files import Refusal
from tests.data.writers import graph_of

CAUSES = {
    "dot": "Graphviz DOT.*Save it as",
    "linqs-tab": "Pubmed-Diabetes.*Save it as",
    "signed-matrix": "negative",
    "npz-two-masks": "no validation mask",
    "npz-overlapping-masks": "masks overlap",
    "ids-that-do-not-match": "match no edge",
    "node-table-alone": "looks like a node table",
    "several-targets-in-a-cell": "lists of several nodes",
    "split-as-lists-of-nodes": "no validation mask",
}
ANSWERS = {
    "flags-with-no-class": {"label": ""},
    "ratings-no-header": {"sides": "apart"},
    "labels-in-order-lone-ends": {"node": "row order"},
    "mat-table-of-codes": {"label": "local_info 3"},
}


def test_each_case_has_its_outcome(input_cases):
    expected = json.loads((input_cases / "expected.json").read_text(encoding="utf-8"))
    for case, facts in expected.items():
        files = {name: (input_cases / case / name).read_bytes() for name in facts["files"]}
        try:
            graph = graph_of(files, label=facts["label"])
            assert case not in ANSWERS
        except Refusal as refusal:
            assert facts["outcome"] != "read", case
            if case not in ANSWERS:
                assert re.search(CAUSES[case], str(refusal)), case
                continue
            assert ANSWERS[case] in [offer.choices for offer in refusal.offers], case
            graph = graph_of(files, **ANSWERS[case])
        found = {"nodes": graph.nodes, "edges": graph.edges, "classes": graph.classes}
        found |= {"features": graph.features.shape[1], "names": list(graph.node_names)}
        found["test_nodes"] = [node for split in graph.splits for node in split.test]
        assert all(facts.get(name) in (None, value) for name, value in found.items()), case
        assert bool(graph.warnings) == (case in CAUSES), case
        assert CAUSES.get(case, "") in " ".join(graph.warnings), case
        assert graph.warnings or facts["outcome"] != "warn or refuse", case
        if "accuracy" in facts:
            assert gcnviz.train(gcnviz.Experiment(graph)).accuracy >= facts["accuracy"], case

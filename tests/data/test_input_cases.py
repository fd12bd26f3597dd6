"""Small inputs after public files and bug reports, each with the outcome that is right."""

import json

import pytest

from gcnviz.errors import UserError
from tests.data.writers import reading

CAUSES = {
    "dot": "Graphviz DOT.*Save it as",
    "linqs-tab": "Pubmed-Diabetes.*Save it as",
    "signed-matrix": "negative",
    "npz-two-masks": "no validation mask",
    "npz-overlapping-masks": "masks overlap",
    "ids-that-do-not-match": "match no edge",
    "node-table-alone": "looks like a node table",
    "several-targets-in-a-cell": "lists of several nodes",
}


def test_each_case_has_its_outcome(input_cases):
    expected = json.loads((input_cases / "expected.json").read_text(encoding="utf-8"))
    for case, facts in expected.items():
        files = {name: (input_cases / case / name).read_bytes() for name in facts["files"]}
        try:
            graph = reading(files, label=facts["label"]).graph
        except UserError as error:
            assert facts["outcome"] != "read", case
            with pytest.raises(UserError, match=CAUSES[case]):
                raise error
            continue
        counts = {"nodes": graph.nodes, "edges": graph.edges, "classes": graph.classes}
        counts["features"] = graph.features.shape[1]
        assert all(facts[name] in (None, count) for name, count in counts.items()), case
        assert bool(graph.warnings) == (case in CAUSES), case
        assert CAUSES.get(case, "") in " ".join(graph.warnings), case
        assert graph.warnings or facts["outcome"] != "warn or refuse", case

"""A published playground's verdicts cite recorded runs, with their real scores."""

from gcnviz.publishing import contents, recordings, verdicts


def test_a_verdicts_links_lead_to_recordings_that_have_the_scores_it_names(monkeypatch):
    monkeypatch.setattr(contents, "playground_graphs", lambda: ["communities"])
    monkeypatch.setattr(contents, "REMEDIES", dict([*contents.REMEDIES.items()][:2]))
    monkeypatch.setattr("gcnviz.views.depth_stops.STOPS", (2, 16))
    runs = contents.playground_runs()
    trials = {e.digest: recordings._trial(e) for each in runs.values() for e in each.values()}
    found = verdicts.of_the_playground(trials)["communities,none"]
    assert [found[depth]["notes"][0]["label"] for depth in (2, 16)] == [
        "No fault found",
        "Too deep",
    ]
    links = [part for part in found[16]["notes"][0]["text"] if isinstance(part, dict)]
    places = [link["action"]["set"] for link in links]
    assert [(at["remedy"], at["depth"]) for at in places] == [("none", "2"), ("batch", "16")]
    for link, at in zip(links, places, strict=True):
        opened = runs[at["graph"], at["remedy"]][int(at["depth"])]
        assert link["text"].endswith(trials[opened.digest].shown)

"""Started sweeps are kept on disk for their browser, until it removes its data."""

import secrets

import pytest

from gcnviz import Experiment
from gcnviz.browser_store import BrowserStore
from gcnviz.serving.steps import PoolWork
from gcnviz.views.batches import batch_name
from gcnviz.views.compare import SWEEP
from gcnviz.views.compare.started import plan_of

STORED = """{"version": 1, "record": {"started": [{
    "settings": {"graph": "karate", "epochs": "2"},
    "knobs": {"across-values": "1,2", "seeds": "1"},
    "name": "812fae54", "cells": "812fae54",
    "title": "layer type (5) × depth (2) on Karate club, 1 seed, epochs 2",
    "is_cancelled": false, "watcher": "5f1c0c5e0b7d4a1c9a3e6f2d8b4c7a90"
}], "left": {}}}"""
LINK = "/compare?view=sweep&graph=karate&epochs=2&seeds=1"


@pytest.fixture
def store(visit, monkeypatch):
    import viewer

    store = BrowserStore(secrets.token_hex(16))
    monkeypatch.setattr(viewer, "browser", lambda: store.token)
    return store


def lasting_jobs():
    from scheduling import SCHEDULER

    jobs = SCHEDULER._jobs.values()
    return [job for job in jobs if any(lease.lasting for lease in job.leases.values())]


def open_listed(tab):
    tab.run(next(each for each in tab.app.button if "Karate club" in each.label).click())


def test_a_stored_sweep_is_listed_and_goes_on(visit, store):
    store.write_file("started-sweep.json", STORED.encode())
    tab = visit("/compare?view=sweep&graph=ring")
    assert not lasting_jobs()
    open_listed(tab)
    assert "pressed=812fae54" in tab.query
    assert "started with Karate club" in str(tab.says("markdown"))
    (job,) = lasting_jobs()
    assert any(isinstance(item, PoolWork) for item in job.steps)


def test_a_stored_sweep_whose_plugin_is_gone_says_so_and_stays(visit, store):
    store.write_file("started-sweep.json", STORED.replace('"epochs": "2"', '"model": "x"').encode())
    open_listed(tab := visit("/compare?view=sweep"))
    assert "need a plugin" in tab.says("error")[0] and store.read("started-sweep")["started"]


def test_removing_a_browsers_data_stops_its_sweeps_and_no_open_tab_starts_them_again(visit, store):
    plan = plan_of(SWEEP, Experiment("karate", epochs=2), {"seeds": "1"})
    tab = visit(f"{LINK}&pressed={batch_name(plan.experiments)}")
    assert lasting_jobs() and len(store.read("started-sweep")["started"]) == 1
    store.erase()
    assert not lasting_jobs()
    tab.run(tab.app)
    assert not lasting_jobs() and not store.sizes() and "pressed" not in tab.query

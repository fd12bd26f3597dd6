"""In a crowd the pool trains a diagnosis, and nothing on screen may show it."""

from concurrent.futures import Future

import pytest
from loky.process_executor import TerminatedWorkerError

from gcnviz.cache import Cache
from gcnviz.diagnosis import trials
from gcnviz.drawing.reel import Notes
from gcnviz.experiment import Experiment
from gcnviz.runs.run import shared_run
from gcnviz.runs.workers import POOL
from gcnviz.serving.accounts import Owner
from gcnviz.serving.steps import PoolWork
from gcnviz.views.verdict import diagnosis

DEEP = Experiment(nodes=200, depth=8, epochs=20)


@pytest.fixture
def diagnose(monkeypatch):
    """The notes, and the pool's runs that they waited for."""

    def diagnose(is_crowded):
        monkeypatch.setattr(trials, "_MEASURED", Cache())
        items = []
        for item in diagnosis(shared_run(DEEP)):
            items.append(item)
            if isinstance(item, PoolWork) and is_crowded:
                item.send(Owner())
            if isinstance(item, Future):
                item.exception(120)
        return [[item for item in items if isinstance(item, kind)] for kind in (Notes, Future)]

    return diagnose


def test_the_pool_gives_the_same_notes(diagnose):
    (alone, none), (crowded, futures) = diagnose(False), diagnose(True)
    assert crowded == alone and not none
    assert futures and not any(future.exception() for future in futures)


def test_a_lost_worker_only_means_that_the_server_trains(diagnose, monkeypatch):
    (lost := Future()).set_exception(TerminatedWorkerError())
    monkeypatch.setattr(POOL, "submit", lambda *_: lost)
    assert diagnose(True)[0] == diagnose(False)[0]

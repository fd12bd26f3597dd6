import os
import time

import pytest

from gcnviz import browser_store
from gcnviz.browser_store import LIFETIME, BrowserStore, delete_expired
from gcnviz.errors import UserError

ANN, BO = "a" * 32, "b" * 32


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path))


def test_a_record_is_private_to_its_browser_and_to_the_servers_account(tmp_path):
    tmp_path.chmod(0o2777)
    umask = os.umask(0)
    try:
        BrowserStore(ANN).write("sweeps", {"é": [1]})
    finally:
        os.umask(umask)
    assert BrowserStore(ANN).read("sweeps") == {"é": [1]}
    assert BrowserStore(BO).read("sweeps") is None
    paths = sorted(tmp_path.rglob("*"))
    assert [path.stat().st_mode & 0o7777 for path in paths] == [0o700, 0o700, 0o600]
    assert ANN not in str(paths)
    with pytest.raises(ValueError, match="token"):
        BrowserStore("../" + ANN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"version": 2, "record": 1}', "newer"), (b'{"vers', "damaged"), (b"", "damaged")],
)
def test_an_unreadable_record_is_reported_and_never_overwritten(content, cause):
    (store := BrowserStore(ANN)).write("sweeps", 1)
    (path := store.folder / "sweeps.json").write_bytes(content)
    assert store.read("sweeps") is None and cause in store.problems[0]
    store.write("sweeps", 2)
    assert (store.read("sweeps"), store.is_saved, path.read_bytes()) == (2, False, content)


def test_data_is_deleted_thirty_days_after_the_last_visit():
    stores = ann, bo = BrowserStore(ANN), BrowserStore(BO)
    for store, age in ((ann, LIFETIME + 60), (bo, LIFETIME - 60)):
        store.write("sweeps", 1)
        os.utime(store.folder, (time.time() - age,) * 2)
    delete_expired()
    assert [store.folder.exists() for store in stores] == [False, True]
    bo.renew()
    assert time.time() - bo.folder.stat().st_mtime < 60


def test_past_the_limit_nothing_is_written_and_nothing_is_lost(monkeypatch):
    monkeypatch.setattr(browser_store, "MAX_BYTES", 100)
    (store := BrowserStore(ANN)).write_file("one.file", b"1" * 60)
    with pytest.raises(UserError, match="at most"):
        store.write_file("two.file", b"2" * 60)
    assert store.sizes() == {"one.file": 60}


@pytest.mark.parametrize("has_disk", [True, False])
def test_erasing_reaches_the_disk_the_memory_and_each_owner(tmp_path, monkeypatch, has_disk):
    if not has_disk:
        (tmp_path / "file").touch()
        monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(browser_store, "_ON_ERASE", [])
    browser_store.on_erase((forgotten := []).append)
    ann, bo = BrowserStore(ANN), BrowserStore(BO)
    for store in (ann, bo):
        store.write("sweeps", 1)
    assert ann.is_saved == has_disk == (not ann.problems)
    ann.erase()
    assert (ann.read("sweeps"), bo.read("sweeps"), forgotten) == (None, 1, [ANN])

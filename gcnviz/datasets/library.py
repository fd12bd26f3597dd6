"""One browser's datasets: changing them, reading them, and finding the one that a link names.

Each History is a record in the browser's store, and each file is kept once, under its hash.
"""

import hashlib
import re
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from gcnviz.browser_store import DAMAGED, LOCK, BrowserStore, on_erase
from gcnviz.cache import Cache
from gcnviz.data.files import Choices, Reading, Refusal, read
from gcnviz.datasets.dataset import Addition, Dataset, History, Version
from gcnviz.errors import UserError
from gcnviz.experiment import migration
from gcnviz.graph import own_name

Reader = Callable[[Mapping[str, bytes], Choices], Reading | Refusal]
MOST_IN_MENU = 3
"""The versions of one dataset that the menu of graphs lists."""
_OUTCOMES = Cache()
on_erase(_OUTCOMES.forget)


class Upload(NamedTuple):
    files: tuple[str, ...]
    reading: Reading


def reading_or_refusal(files: Mapping[str, bytes], choices: Choices) -> Reading | Refusal:
    try:
        return read(files, choices)
    except Refusal as refusal:
        return refusal.with_traceback(None)


class Library:
    """Its state is all in the store. The `reader` raises a UserError if it cannot work just now."""

    def __init__(self, store: BrowserStore, reader: Reader = reading_or_refusal) -> None:
        self.store, self._reader = store, reader

    def histories(self) -> list[History]:
        """Those that can be read, the last changed first."""
        return sorted(filter(None, map(self._history, self._ids())), key=lambda h: -h.changed)

    @property
    def graphs(self) -> set[str]:
        """The names of all that its datasets have given."""
        return {name for each in self.histories() for v in each.versions for name in v.names}

    @property
    def problems(self) -> list[str]:
        """Sentences for the user: what cannot be read, and what is not saved."""
        is_damaged = any(self.store.read(_name(id)) and not self._history(id) for id in self._ids())
        return list(dict.fromkeys([*self.store.problems, *[DAMAGED] * is_damaged]))

    def opened(self, graph: str, id: str | None = None) -> History | None:
        """The history with this id, or without one, the history as it was when it gave `graph`."""
        if id is not None:
            return self._history(id) if id in self._ids() else None
        found = [(each, v.dataset) for each in self.histories() if (v := each.version(graph))]
        for history, dataset in found:
            if history.dataset == dataset:
                return history
        return next((replace(each, dataset=old, addition=None) for each, old in found), None)

    def is_latest(self, history: History) -> bool:
        return (saved := self._history(history.id)) is None or saved.dataset == history.dataset

    def menu(self) -> dict[str, str]:
        """Titles by graph: for each recent set of files, its latest reading."""
        titles: dict[str, str] = {}
        for history in self.histories():
            latest: dict[frozenset, Version] = {}
            for version in reversed(history.versions):
                latest.setdefault(frozenset(version.dataset.files.items()), version)
            titles |= {each.names[0]: each.title for each in [*latest.values()][:MOST_IN_MENU]}
        return titles

    def find(self, graph: str) -> Upload | None:
        """The graph that a link or an experiment names, if this browser has its files."""
        if history := self.opened(graph):
            outcome = self.read(history.dataset)
            if isinstance(outcome, Reading) and graph in migration.graph_names(outcome.graph):
                return Upload(tuple(history.dataset.files), outcome)
        return None

    def read(self, dataset: Dataset) -> Reading | Refusal:
        key = self.store.token, *dataset.files.items(), dataset.choices
        this_minute = *key, time.time() // 60  # A page asks many times, and a busy server is slow.
        try:
            return _OUTCOMES.get(this_minute) or _OUTCOMES.obtain(
                key, lambda: self._reader(self._contents(dataset), dataset.choices)
            )
        except Refusal as lost_file:
            return lost_file
        except UserError as error:
            _OUTCOMES.put(this_minute, refusal := Refusal(str(error)))
            return refusal

    def add(self, history: History | None, files: Mapping[str, bytes]) -> History:
        """Add files, all or none. Without a `history` they start one, unless one has just them."""
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        with LOCK:
            try:
                for name, content in files.items():
                    self.store.write_file(f"{digests[name]}.file", content)
                if history is None:
                    same = (each for each in self.histories() if each.dataset.files == digests)
                    return next(same, None) or self.start(Dataset().with_files(digests))
                before, after = history.dataset, history.dataset.with_files(digests)
                earlier = {name for version in history.versions for name in version.dataset.files}
                if not before.files and earlier and earlier.isdisjoint(files):
                    after = after.without_answers()
                addition = Addition(tuple(files), before) if after != before else history.addition
                return self.change(history, after, addition)
            finally:
                self._delete_unused_files()

    def start(self, dataset: Dataset) -> History:
        return self._save(History(secrets.token_hex(4), dataset))

    def change(
        self, history: History, dataset: Dataset, addition: Addition | None = None
    ) -> History:
        with LOCK:
            saved = self._history(history.id) or history
            return self._save(replace(saved, dataset=dataset, addition=addition))

    def part(self, history: History) -> History:
        """Take back the last addition, and start a dataset with those files."""
        if history.addition is None:
            return history
        (names, before), mixed = history.addition, history.dataset
        with LOCK:
            new = self.start(Dataset().with_files({name: mixed.files[name] for name in names}))
            versions = tuple(each for each in history.versions if each.dataset != mixed)
            self._save(replace(history, dataset=before, versions=versions, addition=None))
            return new

    def remember(self, history: History, reading: Reading) -> str:
        """The name of the graph that the history's dataset gave. It now leads back to that."""
        name = own_name(graph := reading.graph)
        # A menu tells its options apart by their words, so each graph needs its own.
        title = f"{graph.name} ({reading.choices.label or 'no class'}, {graph.digest[:4]})"
        version = Version(history.dataset, migration.graph_names(graph), title)
        saved, found = self._history(history.id), self.opened(name)
        is_found = found and (found.id, found.dataset) == (history.id, history.dataset)
        is_misplaced = saved and self.is_latest(history) and version not in saved.versions[-1:]
        if is_misplaced or not is_found:
            with LOCK:
                if saved := self._history(history.id):
                    others = (each for each in saved.versions if name not in each.names)
                    self._save(replace(saved, versions=(*others, version)))
        return name

    def delete(self, history: History) -> None:
        with LOCK:
            self.store.delete_file(f"{_name(history.id)}.json")
            self._delete_unused_files()
        _OUTCOMES.forget(self.store.token)

    def _ids(self) -> list[str]:
        found = (re.fullmatch(r"dataset-(\w+)\.json", name) for name in self.store.sizes())
        return [each[1] for each in found if each]

    def _history(self, id: str) -> History | None:
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            return History.from_record(id, self.store.read(_name(id)))
        return None

    def _save(self, history: History) -> History:
        # Some systems' clocks are too coarse to tell two saves apart.
        now = max([time.time_ns(), *(each.changed + 1 for each in self.histories())])
        self.store.write(_name(history.id), (history := replace(history, changed=now)).record)
        self._delete_unused_files()
        return history

    def _contents(self, dataset: Dataset) -> dict[str, bytes]:
        files = {name: self.store.read_file(f"{h}.file") for name, h in dataset.files.items()}
        for name, content in files.items():
            if hashlib.sha256(content or b"").hexdigest() != dataset.files[name]:
                raise Refusal(f"The server's copy of {name} is lost or damaged. Add it again.")
        return {name: content or b"" for name, content in files.items()}

    def _delete_unused_files(self) -> None:
        """A record that cannot be read may need any of them."""
        with LOCK:
            if len(histories := self.histories()) == len(self._ids()):
                used = {f"{digest}.file" for history in histories for digest in history.digests}
                for name in self.store.sizes():
                    if name.endswith(".file") and name not in used:
                        self.store.delete_file(name)


def _name(id: str) -> str:
    return f"dataset-{id}"

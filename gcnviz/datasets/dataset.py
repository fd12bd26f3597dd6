"""The Dataset, which is all that decides a user's graph, and its History."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gcnviz.data.files import Choices
from gcnviz.data.files.choices import ROW_ORDERS, Menu


@dataclass(frozen=True)
class Dataset:
    """`files` has the SHA-256 of each file, by its name. No change to them changes a choice."""

    files: Mapping[str, str] = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)

    def with_files(self, files: Mapping[str, str]) -> "Dataset":
        """A file replaces one of the same name."""
        return replace(self, files=dict(sorted({**self.files, **files}.items())))

    def without_file(self, name: str) -> "Dataset":
        return replace(self, files={each: h for each, h in self.files.items() if each != name})

    def with_choices(self, changes: Mapping[str, Any]) -> "Dataset":
        return replace(self, choices=replace(self.choices, **changes))

    def without_answers(self) -> "Dataset":
        """For unrelated files. Named columns stay, since they are idle in files that lack them."""
        fields = ("source", "target", "weight", "node", "label", "features", "graphs")
        named = {name: getattr(self.choices, name) for name in fields}
        kept = {name: value for name, value in named.items() if value and value not in ROW_ORDERS}
        return replace(self, choices=Choices(**kept))

    def with_pick(self, name: str, value: Any, menu: Menu) -> "Dataset":
        """After a pick from a menu. A chosen feature that the menu did not offer stays chosen."""
        if name == "features":
            hidden = (each for each in self.choices.features or () if each not in menu.options)
            value = (*value, *hidden)
        return self.with_choices({name: value})

    @property
    def record(self) -> dict[str, Any]:
        return {"files": dict(self.files), "choices": self.choices.keywords}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Dataset":
        choices = {**record["choices"]}
        if "features" in choices:
            choices["features"] = tuple(choices["features"])
        files = {name: bytes.fromhex(digest).hex() for name, digest in record["files"].items()}
        return cls(files, Choices(**choices))


class Version(NamedTuple):
    """A dataset that gave a graph. `names` are the graph's in links, with today's first."""

    dataset: Dataset
    names: tuple[str, ...]
    title: str


class Addition(NamedTuple):
    """The names of some files that were added, and the dataset as it was before."""

    files: tuple[str, ...]
    before: Dataset


@dataclass(frozen=True)
class History:
    """One dataset as it has changed.

    versions   one for each graph that it has given, the newest last, so that links keep working
    addition   the last change, if that added files to others, so that they can be parted again
    changed    when it was last saved, in nanoseconds
    """

    id: str
    dataset: Dataset = field(default_factory=Dataset)
    versions: tuple[Version, ...] = ()
    addition: Addition | None = None
    changed: int = 0

    def version(self, graph: str) -> Version | None:
        return next((each for each in reversed(self.versions) if graph in each.names), None)

    @property
    def has_only_gained_files(self) -> bool:
        """Whether the last change added files to others, and replaced none."""
        added = self.addition
        return bool(added and added.before.files and not added.before.files.keys() & added.files)

    @property
    def digests(self) -> set[str]:
        """Those of all the files that it needs."""
        datasets = [self.dataset, *(each.dataset for each in self.versions)]
        datasets += [self.addition.before] if self.addition else []
        return {digest for dataset in datasets for digest in dataset.files.values()}

    @property
    def record(self) -> dict[str, Any]:
        added = self.addition
        return {
            "dataset": self.dataset.record,
            "versions": [{**v._asdict(), "dataset": v.dataset.record} for v in self.versions],
            "addition": added and {"files": added.files, "before": added.before.record},
            "changed": self.changed,
        }

    @classmethod
    def from_record(cls, id: str, record: Mapping[str, Any]) -> "History":
        versions = (
            Version(Dataset.from_record(each["dataset"]), tuple(each["names"]), str(each["title"]))
            for each in record["versions"]
        )
        added = record["addition"]
        addition = added and Addition(tuple(added["files"]), Dataset.from_record(added["before"]))
        dataset = Dataset.from_record(record["dataset"])
        return cls(id, dataset, tuple(versions), addition or None, int(record["changed"]))

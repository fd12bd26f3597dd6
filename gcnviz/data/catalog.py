"""The table of named graphs."""

import tarfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gcnviz.cache import memoize
from gcnviz.data import synthetic
from gcnviz.data.downloads import Download
from gcnviz.data.planetoid import PARTS, read_planetoid
from gcnviz.graph import Graph

GITHUB = "https://raw.githubusercontent.com"
PLANETOID = f"{GITHUB}/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/"
HETEROPHILOUS = (
    f"{GITHUB}/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/"
)
NELL = "https://www.cs.cmu.edu/~zhiliny/data/"


@dataclass(frozen=True)
class Source:
    """How to get one named graph.

    build       takes the downloaded paths, if any, then the values of `options`
    defaults    the settings that this graph prefers to the general ones
    title       what a menu calls it, in place of its name
    task        what the playground asks a network to find
    advice      what it asks its viewer to try. That promises no result.

    With `has_word_weights`, its features are bags of words, even if they are not whole numbers.
    """

    about: str
    build: Callable[..., Graph]
    download: Download | None = None
    options: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""
    has_word_weights: bool = False
    task: str = "each node's class"
    advice: str = "Drag Depth to add layers."

    @property
    def needs_download(self) -> bool:
        return self.download is not None and not self.download.at_hand()

    @property
    def has_public_split(self) -> bool:
        return self.download is not None or self.defaults.get("split") == "public"


def _citations(name: str, title: str, about: str, class_names: str = "") -> Source:
    def build(paths: list[Path]) -> Graph:
        files = {part: path.read_bytes() for part, path in zip(PARTS, paths, strict=True)}
        return read_planetoid(name, files, class_names.split(", ") if class_names else ())

    download = Download(PLANETOID, tuple(f"ind.{name}.{part}" for part in PARTS))
    about = f"{about} (Sen et al. 2008)."
    words = {"title": title, "task": "each paper's topic"}
    return Source(about, build, download, (), {"labels": 20}, has_word_weights=True, **words)


def _heterophilous(name: str, about: str, task: str, file: str = "", **defaults: Any) -> Source:
    def build(paths: list[Path]) -> Graph:
        from gcnviz.data.files import load

        return replace(load(*paths), name=name)

    download = Download(HETEROPHILOUS, (f"{file or name}.npz",))
    about = f"{about} (Platonov et al. 2023)."
    return Source(about, build, download, defaults=defaults, title=name.capitalize(), task=task)


def read_nell(paths: list[Path]) -> Graph:
    files = {}
    with tarfile.open(paths[0]) as archive:
        for member in archive:
            part = Path(member.name).name.removeprefix("ind.nell.0.001.")
            if part in PARTS and (file := archive.extractfile(member)):
                files[part] = file.read()
    return read_planetoid("nell", files, one_hot=True)


def _small(about: str, build: Callable[[], Graph], title: str = "") -> Source:
    return Source(about, build, defaults={"split": "per-class", "labels": 1}, title=title)


_WEB_PAGES = "A university's web pages, linked across classes"
GRAPHS: dict[str, Source] = {
    "communities": Source(
        "A generated graph with five communities and noisy features.",
        synthetic.communities,
        options=("nodes", "degree", "homophily", "noise"),
        defaults={"split": "per-class"},
        title="Planted communities",
        task="each node's community",
    ),
    "beacons": Source(
        "A grid where only twelve nodes have features, so depth is needed.",
        synthetic.beacons,
        defaults={"split": "public"},
        title="Beacons",
        task="the colour of each node's nearest beacon",
        advice="Drag Depth to see how far the colours spread.",
    ),
    "bridges": Source(
        "Pairs of tight groups (cliques). Every answer must cross a single edge.",
        synthetic.bridges,
        defaults={"split": "public"},
        title="Bridges",
        task="the colour of the clique across each bridge",
        advice="Drag Depth, and then add Short cuts in Graph options.",
    ),
    "dozen": Source(
        "Twelve nodes with one number each, to follow by hand.",
        synthetic.dozen,
        defaults={"split": "public", "labels": 1},
        title="A dozen nodes",
    ),
    "karate": replace(
        _small("A club that split in two (Zachary 1977).", synthetic.karate, "Karate club"),
        task="each member's side in the split",
    ),
    "digits": Source(
        "Handwritten digits, each joined to the five most similar ones.",
        synthetic.digits,
        defaults={"split": "per-class"},
        title="Digits",
        task="the digit in each image",
    ),
    "cora": _citations(
        "cora",
        "Cora",
        "Machine-learning papers and their citations",
        "Theory, Reinforcement Learning, Genetic Algorithms, Neural Networks, "
        "Probabilistic Methods, Case Based, Rule Learning",
    ),
    "citeseer": _citations(
        "citeseer",
        "CiteSeer",
        "Computer-science papers and their citations",
        "AI, ML, IR, DB, Agents, HCI",
    ),
    "pubmed": _citations("pubmed", "PubMed", "Papers on diabetes and their citations"),
    "nell": Source(
        "A knowledge graph with one label per class (Yang et al. 2016).",
        read_nell,
        Download(NELL, ("nell_data.tar.gz",)),
        defaults={"hidden": 64, "dropout": 0.1, "weight_decay": 1e-5, "labels": 1},
        title="NELL",
        has_word_weights=True,
    ),
    "texas": _heterophilous("texas", _WEB_PAGES, "each page's kind"),
    "wisconsin": _heterophilous("wisconsin", _WEB_PAGES, "each page's kind"),
    "chameleon": _heterophilous(
        "chameleon",
        "Wikipedia pages, classed by their traffic",
        "each page's traffic",
        "chameleon_filtered",
    ),
    "minesweeper": _heterophilous(
        "minesweeper", "A grid on which one cell in five is a mine", "the mines", metric="roc-auc"
    ),
    "tolokers": _heterophilous(
        "tolokers",
        "Crowd workers, joined if they shared a task",
        "who was banned",
        metric="roc-auc",
    ),
    "path": _small("Nodes in a line.", synthetic.path, "Path"),
    "ring": _small(
        "Nodes in a circle, where the Fourier transform is the DFT.", synthetic.ring, "Ring"
    ),
    "grid": _small("A square lattice, like an image's pixels.", synthetic.grid, "Grid"),
    "star": _small("One hub and its leaves.", synthetic.star, "Star"),
    "complete": _small("Every node joined to every other.", synthetic.complete, "Complete graph"),
    "bipartite": _small(
        "Two sides, with edges only between them.", synthetic.bipartite, "Bipartite graph"
    ),
    "barbell": _small(
        "Two fully connected groups, joined by one edge.", synthetic.barbell, "Barbell"
    ),
    "pixels": _small(
        "A 32 × 32 lattice, fine enough to carry a picture.", synthetic.pixels, "Pixels"
    ),
}


@memoize
def named_graph(name: str, *options: float) -> Graph:
    source = GRAPHS[name]
    return source.build(source.download.fetch()) if source.download else source.build(*options)


def at_hand(name: str) -> bool:
    """Whether the graph can be had without a download."""
    return not GRAPHS[name].needs_download

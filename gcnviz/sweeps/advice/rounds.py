"""What a search tries next, given the scores so far. It knows nothing of workers or clocks."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product, zip_longest
from typing import NamedTuple

from gcnviz.diagnosis.depth_curve import STOPS
from gcnviz.nn.parts import NORMS, SKIPS
from gcnviz.sweeps.advice.designs import MLP, TWO_LAYERS, Design
from gcnviz.sweeps.advice.standings import SEEDS, Run, Standings

FAMILIES = (Design(2), Design(2, root=True), Design(2, "batch"), Design(2, "batch", root=True))
BASELINES = (TWO_LAYERS, MLP)
_FIRST_DEPTHS, _DEEPER = (2, 4, 8), (16, 32)
_FEWEST_SEEDS = 3
_USUAL = {"norm": "batch", "skip": "residual"}


class Round(NamedTuple):
    """The most telling runs come first, since the time may not be enough for all."""

    title: str
    runs: list[Run]
    is_final: bool = False


def rounds(s: Standings, has_time_for: Callable[[list[Run]], bool]) -> Iterator[Round]:
    """Each round is made once the results of the last are in `s`."""
    yield _once("Trying depths", first_designs())
    if s.decision() is None:
        return
    for depth in _DEEPER:
        rising = [each for each in FAMILIES if _may_gain(s, each, depth // 2)]
        yield _once("Trying depths", (each.change(depth=depth) for each in rising))
    if _is_poor(s) and not s.base["shortcuts"]:
        widened = product((4, 8), ("none", "batch"))
        yield _once("Trying short cuts", (Design(*pair, shortcuts=True) for pair in widened))
    yield _once("Trying dense ends", (each.change(dense_ends=True) for each in _leaders(s)[:2]))
    s.grid = _grid_columns(s)
    for bare in s.grid:
        yield _once("Trying norms and skips", with_every_norm_and_skip(bare))
        yield from _climbing(s)
    finalists = contenders(s)
    while len(finalists) > 2 and not has_time_for(repeats(finalists, _FEWEST_SEEDS)):
        finalists.pop()
    yield Round("Repeating the best ones", repeats(finalists, SEEDS), is_final=True)
    s.compare_over_more_seeds()
    # A control may turn out as good as the best and simpler, and it then needs its own controls.
    explained = set()
    while (decision := s.decision()) and decision.chosen not in explained:
        explained.add(decision.chosen)
        others = [each for group in controls(decision.chosen).values() for each in group]
        yield Round("Checking the choice", repeats(others, decision.seeds), is_final=True)


def first_designs() -> list[Design]:
    return [*BASELINES, *(each.change(depth=n) for n in _FIRST_DEPTHS for each in FAMILIES)]


def with_every_norm_and_skip(bare: Design) -> list[Design]:
    """In the order of the rows of the Norm and skip grid."""
    return [bare.change(norm=norm, skip=skip) for skip, norm in product(SKIPS, NORMS)]


def contenders(s: Standings) -> list[Design]:
    """The three best on the first seed, in turn with the three simplest that are near them."""
    if not (ranked := s.ranked()):
        return []
    # The best of many single runs was also lucky, so "near" is wider than in the final choice.
    simplest = s.simplest(2 * s.standard_error(ranked[0]) + 0.01)
    pairs = zip_longest(ranked[:3], simplest[:3])
    return list(dict.fromkeys(each for pair in pairs for each in pair if each))


def repeats(designs: Iterable[Design], seeds: int) -> list[Run]:
    """Seed by seed, so that all have about as many when the time is up."""
    return [Run(design, n) for n, design in product(range(seeds), designs)]


def controls(chosen: Design) -> dict[str, list[Design]]:
    """The networks that show why it was chosen, by the question that they answer."""
    if not chosen.edges:
        return {"edges": [TWO_LAYERS]}
    depths = dict.fromkeys((2, min(max(2 * chosen.depth, 4), STOPS[-1])))
    added = [chosen.change(**{name: _USUAL[name]}) for name in _USUAL if name not in chosen.parts]
    groups = {
        "depth": [chosen.change(depth=depth) for depth in depths],
        "parts": [*map(chosen.without, chosen.parts), *added],
        "edges": [MLP],
    }
    return {name: [each for each in group if each != chosen] for name, group in groups.items()}


def _once(title: str, designs: Iterable[Design]) -> Round:
    return Round(title, repeats(designs, 1))


def _leaders(s: Standings) -> list[Design]:
    return [each for each in s.ranked() if each.edges]


def _may_gain(s: Standings, family: Design, depth: int) -> bool:
    """Whether more layers than `depth` are worth a try: its score was still rising there.

    While every score is poor, a flat curve will do, since the labels may be further away.
    """
    deepest, before = family.change(depth=depth), family.change(depth=depth // 2)
    if not s.seeds(deepest, before):
        return False
    rise, error = s.lead(deepest, before), s.standard_error(before)
    return rise >= -2 * error if _is_poor(s) else rise > error


def _is_poor(s: Standings) -> bool:
    """Whether the best so far has closed less than two thirds of the gap from guessing to 1."""
    return 1 - s.mean(s.ranked()[0]) > (1 - s.guess()) / 3


def _grid_columns(s: Standings) -> list[Design]:
    """The leader without its norm, at the two best depths that are deep enough for a skip.

    The shallower comes first, since its runs are quicker.
    """
    leaders = _leaders(s)
    alike = [each for each in leaders if each.shortcuts == leaders[0].shortcuts]
    depths = dict.fromkeys([*(each.depth for each in alike if each.depth > 2), 4])
    return [leaders[0].change(depth=depth, norm="none") for depth in sorted(list(depths)[:2])]


def _climbing(s: Standings) -> Iterator[Round]:
    """Small changes to the best network and to the simplest contender, until both stay."""
    seen: set[Design] = set()
    while True:
        simplest = min(contenders(s), key=lambda each: each.complexity)
        new = [each for each in (_leaders(s)[0], simplest) if each.edges and each not in seen]
        if not new:
            return
        seen.update(new)
        yield _once("Trying small changes", (each for one in new for each in _beside(one)))


def _beside(design: Design) -> list[Design]:
    """The next depth each way, each part taken away, and two layers."""
    place = STOPS.index(design.depth)
    nearby = (design.change(depth=depth) for depth in STOPS[max(place - 1, 0) : place + 2])
    return [*nearby, *map(design.without, design.parts), design.change(depth=2)]

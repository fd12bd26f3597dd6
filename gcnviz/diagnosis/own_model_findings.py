"""The faults of depth in a user's own module.

Its layers cannot be made easy to train. So the hops' cost is measured by withholding the edges from
the later layers, and the layers' own cost by comparing that network with the best depth.
"""

from gcnviz.diagnosis import phrases
from gcnviz.diagnosis.depth_evidence import DepthEvidence
from gcnviz.diagnosis.outcome import GROWTH


def faults(e: DepthEvidence) -> dict[str, str]:
    found, few = {}, e.controls.get("few")
    shallow = e.curve.rival
    if e.is_too_deep and e.depth_adds_only_hops and e.run.has_aligned(shallow):
        found["over-smoothed"] = f"{phrases.SMOOTHED} Here depth adds hops, but no weights."
    if few and e.beats("few") and e.wins_back("few") and e.run.has_aligned(few):
        found["over-smoothed"] = (
            f"{phrases.SMOOTHED} It scores {e.run.shown} with {e.run.reach}, but "
            f"[{few.shown} with {few.reach}](few) and all the same weights."
        )
    if few and shallow.beats(few) and not e.wins_back("few"):
        found["fails-to-train"] = (
            "These layers are hard to train, even with few hops. "
            f"[With all its layers, and edges in only {few.hops} of them, it scores {few.shown}]"
            "(few)."
        )
        if max(e.run.signal, few.signal) <= 1 / GROWTH:
            found["vanishing"] = (
                f"{phrases.signal(e)} [With {few.reach}, that ratio is {few.signal:.2g}](few)."
            )
    is_harmless = e.is_too_deep and 2 * shallow.dead.units >= shallow.dead.width
    if phrases.dead_units(e) and (better := phrases.better_network(e)) and not is_harmless:
        found["dead-units"] = f"{phrases.dead_units(e)} It scores {e.run.shown}, and {better}."
    return found

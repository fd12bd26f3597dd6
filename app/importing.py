"""Reading what is dropped on the Data page, and remembering why it could not be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import address
import playback
import streamlit as st
import uploads
from streamlit_internals import UploadedFile
from uploads import Upload

from gcnviz.data.files import Choices, Reading, Refusal, read
from gcnviz.data.files.account import SeveralGraphs
from gcnviz.errors import UserError
from gcnviz.serving.steps import Steps


class Failure(NamedTuple):
    """Files that were refused. `graph` is the one that stayed on screen.

    `added` is that graph with these files, if they turn out to be its node tables.
    """

    files: dict[str, bytes]
    asked: Choices
    refusal: Refusal
    graph: str
    added: Upload | None = None


@dataclass
class _State:
    """The sets hold the uploader's ids: of the files last read, and of earlier graphs' files."""

    seen: list[str] = field(default_factory=list)
    read: set[str] = field(default_factory=set)
    earlier: set[str] = field(default_factory=set)
    failure: Failure | None = None


def _state() -> _State:
    return st.session_state.setdefault("importing", _State())


def failure() -> Failure | None:
    """The last refusal, until the files change, a reading succeeds or another graph is chosen."""
    failed = _state().failure
    return failed if failed and failed.graph == str(address.experiment().graph) else None


def take(dropped: Sequence[UploadedFile]) -> None:
    """Read the uploader's files, if they have changed. A second graph's are read by themselves."""
    state, ids = _state(), [file.file_id for file in dropped]
    if ids == state.seen:
        return
    wanted = [file for file in dropped if file.file_id not in state.earlier] or list(dropped)
    new = [file for file in wanted if file.file_id not in state.read]
    with st.spinner("Reading…", show_time=True):
        outcome = _with_corrections(wanted) if wanted else None
        if outcome and 0 < len(new) < len(wanted) and (second := _second_graph(new, outcome)):
            state.earlier |= state.read
            wanted, outcome = new, second
        if isinstance(outcome, Failure):
            outcome = outcome._replace(added=_added_to_graph(outcome))
    state.seen, state.failure = ids, None
    if isinstance(outcome, Upload):
        state.read = {file.file_id for file in wanted}
    if outcome:
        show(outcome)


def _second_graph(
    new: Sequence[UploadedFile], together: Upload | Failure
) -> Upload | Failure | None:
    """The new files alone, if they do not fit the others and are plainly a graph of their own."""
    if isinstance(together, Upload) and not together.reading.unjoined:
        return None
    alone = _with_corrections(new)
    if isinstance(together, Failure) and isinstance(together.refusal, SeveralGraphs):
        return alone
    if isinstance(alone, Failure):
        return None
    # A node table, taken for edges, gives at most one edge a node, and falls into pieces.
    graph = alone.reading.graph
    return alone if graph.edges > graph.nodes or graph.components == 1 else None


def _added_to_graph(failed: Failure) -> Upload | None:
    """The uploader forgets its files when the page is left, so a node table may come alone."""
    shown = uploads.find(failed.graph)
    if shown is None or shown.files.items() <= failed.files.items():
        return None
    outcome = attempt(shown.files | failed.files, shown.asked)
    return outcome if isinstance(outcome, Upload) and not outcome.reading.unjoined else None


def _with_corrections(dropped: Sequence[UploadedFile]) -> Upload | Failure:
    """What the user chose for some of these files holds, unless it alone would refuse them."""
    files = {file.name: file.getvalue() for file in dropped}
    known = filter(None, [uploads.find(str(address.experiment().graph)), *uploads.listed()])
    related = [each for each in known if any(c in files.values() for c in each.files.values())]
    asked = related[0].asked if related else Choices()
    outcome = attempt(files, asked)
    if isinstance(outcome, Failure) and asked != Choices():
        afresh = attempt(files, Choices())
        return afresh if isinstance(afresh, Upload) or not outcome.refusal.offers else outcome
    return outcome


def attempt(files: Mapping[str, bytes], asked: Choices) -> Upload | Failure:
    def reading() -> Steps[Reading | Refusal]:
        yield None
        try:
            return read(files, asked)
        except Refusal as refusal:
            return refusal.with_traceback(None)

    try:
        result = playback.compute_reading(sum(map(len, files.values())), reading())
    except UserError as error:
        result = Refusal(str(error))
    if isinstance(result, Refusal):
        return Failure(dict(files), asked, result, str(address.experiment().graph))
    return Upload(dict(files), asked, result)


def show(outcome: Upload | Failure) -> None:
    """After a failure, the graph that was loaded before stays."""
    _state().failure = outcome if isinstance(outcome, Failure) else None
    if isinstance(outcome, Upload):
        uploads.keep(outcome)
        address.edit({"graph": outcome.name})

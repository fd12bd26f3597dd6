"""`gcnviz advise`."""

from functools import partial
from typing import Annotated, Any

import typer

from gcnviz.cli.flags import SETTINGS, note_unused, read_experiment, train_command, with_flags
from gcnviz.cli.output import AsJson
from gcnviz.sweeps.advice.request import DEFAULT_MINUTES, HELD, MINUTES, deadline_in

_HELP = f"{MINUTES.help} {MINUTES.allowed.capitalize()}."


@with_flags([name for name in SETTINGS if name in HELD], starts=False)
def command(
    as_json: AsJson = False,
    minutes: Annotated[str, typer.Option(metavar="NUMBER", help=_HELP)] = f"{DEFAULT_MINUTES:g}",
    **flags: Any,
) -> None:
    deadline = deadline_in(MINUTES.parse("minutes", minutes))
    experiment = read_experiment(flags)
    note_unused(flags, experiment)
    from gcnviz.cli.work.advise import advise

    advise(experiment, deadline, partial(train_command, flags), as_json)

"""What a search is given: a time limit, and the settings that it holds fixed."""

import time

from gcnviz.experiment.option import Option
from gcnviz.experiment.settings import NETWORK_SETTINGS, OPTIONS

MINUTES = Option("Minutes", "The longest that the search may take.", low=0.1, high=60.0)
DEFAULT_MINUTES = 2.0
HELD = tuple(
    name
    for name in OPTIONS
    if name not in NETWORK_SETTINGS
    or name in ("hidden", "epochs", "metric", "normalize", "seed", "device")
)
"""Every network that is tried has these settings as they were given, and the default training."""
# Starting Python, stopping the workers and showing the answer count against the limit too.
_OVERHEAD_SECONDS, _OVERHEAD_SHARE = 1.5, 0.025


def deadline_in(minutes: float) -> float:
    """When training must end, by `time.monotonic`, for the answer to come in time."""
    return time.monotonic() + (1 - _OVERHEAD_SHARE) * 60 * minutes - _OVERHEAD_SECONDS

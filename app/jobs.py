"""The server's one scheduler, and the depth sliders that may give it work."""

from collections.abc import Callable
from weakref import WeakValueDictionary

from gcnviz.serving.scheduler import Job, Scheduler

SCHEDULER = Scheduler(memory=0)  # Its budget is set once the libraries have taken their share.

STOP_STARTERS: WeakValueDictionary[str, Callable[[int, bool], Job]] = WeakValueDictionary()
"""By an unguessable token, what starts a stop of one tab's slider. Its session keeps it alive."""

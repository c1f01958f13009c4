"""A part is one node's logic, with no rclpy. Running nodes and bag replay drive the same parts."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from sim_power.core.inputs import PartInput
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import Settings, params_of, refusing_errors

S = TypeVar('S', bound=Settings)
L = TypeVar('L', bound='Listener')

COMMAND_TYPES: dict[type, str] = {bool: 'std_msgs/msg/Bool', float: 'std_msgs/msg/Float64'}


def new_faults(old: Settings, new: Settings) -> list[Notice]:
    """Return the faults that a change of parameters brings."""
    with refusing_errors(type(new)):
        faults = [notice for notice in new.notices() if notice.is_fault]
        return [fault for fault in faults if fault not in old.notices()]


class Listener:
    """Something that reads topics."""

    def inputs(self) -> list[PartInput]:
        """Return the topics to read. A change of parameters may add to the list's end."""
        return []

    def begin(self, time: float) -> None:
        """Take the initial state: at the start, and whenever the clock jumps back."""


class Host(Protocol):
    """What a driver does for one part."""

    full_name: str
    namespace: str  # '' or '/a/b'

    @property
    def wall(self) -> int:
        """The wall time in nanoseconds: this machine's, or in a bag the recorder's."""

    def is_overdue(self, heard: int, patience: int) -> bool:
        """Tell whether an input that was last `heard` at that wall time can be given up on.

        In a fast simulation a timeout can pass while a message is still on its way, so a running
        node waits for `patience` nanoseconds too. In a bag nothing is on its way.
        """

    def resolve(self, topic: str) -> str:
        """Return a topic's full name."""

    def warn(self, notice: Notice) -> None:
        """Tell the user, though not each time that only its figures differ."""

    def inform(self, text: str) -> None:
        """Log something that happened, where there is a log."""

    def write(self, values: Mapping[str, Any], time: float) -> None:
        """Change the part's parameters together as of `time`, or raise InputError."""

    def shared(self, key: Hashable, make: Callable[[], L]) -> L:
        """Return the driver's one listener for `key`. It is fed before any part is updated."""


class Part(Listener, Generic[S]):
    """A driver calls `begin`, then its handlers in time order, and `update` every `period`.

    After `update`, a node publishes the part's attributes and a replay writes them into a row.
    """

    listens_from = -math.inf  # the time from which it needs its inputs; infinity while it is off

    def __init__(self, settings: S, host: Host) -> None:
        self.settings = settings
        self.host = host

    @property
    def period(self) -> float:
        return 1.0 / float(getattr(self.settings, 'update_rate', 10.0))

    @property
    def patience(self) -> float:
        """The seconds that may pass between two messages of its streams."""
        return 0.0

    @property
    def is_drawing(self) -> bool:
        """Whether its last message left it with more than its idle power."""
        return False

    def has_lapsed(self, now: float) -> bool:
        """Tell whether its stream is so late that its energy up to `now` is in doubt."""
        return False

    def vet(self, settings: S) -> None:
        """Raise InputError if it could not run on `settings`. Nothing may change."""

    def adopt(self, settings: S, names: Collection[str]) -> None:
        """Take vetted settings, in which `names` were set. `reconfigure` follows once it runs."""
        self.settings = settings

    def reconfigure(self, time: float) -> None:
        """Act on `self.settings`, which changed at `time`."""

    def update(self, now: float) -> None:
        """Bring the attributes up to `now`."""

    def command(self, topic: str, name: str) -> PartInput:
        """Return an input by which a Bool or Float64 topic writes a parameter."""
        message_type = COMMAND_TYPES[params_of(type(self.settings))[name].item]
        handler = partial(self._on_command, name)
        return PartInput(message_type, topic, handler, required=False, lasting=True)

    def _on_command(self, name: str, message: Any, time: float) -> None:
        if message.data != getattr(self.settings, name):
            self.host.write({name: message.data}, time)

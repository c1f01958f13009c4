"""Declaring the topics that a consumer, or any other part, reads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sim_power.core.messages import stamp_of


@dataclass(frozen=True)
class Input:
    """A topic that a consumer reads.

    `types` is a message class, a name such as 'sensor_msgs/msg/JointState', or several where any
    of them may be published. `handler` gets each message and its time, in time order; it raises
    BadMessage to skip one with a warning, and returns False for one that does not concern it. A
    `required` input that never comes is a fault, unless it is a command on a topic that exists.
    """

    types: str | type | Sequence[str | type]
    topic: str
    handler: Callable[[Any, float], bool | None]
    required: bool = True

    @property
    def type_names(self) -> tuple[str, ...]:
        types = (self.types,) if isinstance(self.types, str | type) else self.types
        return tuple(map(_type_name, types))


@dataclass(frozen=True)
class PartInput(Input):
    """An input, with what a driver needs to know of it."""

    stamp: Callable[[Any], float | None] = stamp_of
    lasting: bool = False  # it holds from its arrival, whatever its stamp, and across a reset
    pooled: bool = False  # many nodes publish it, each with a delay of its own
    post_dated: bool = False  # if pooled: a stamp in the future says how long it holds, from now
    steady: bool = False  # if required, it is a fault whenever it stops
    is_command: bool = False  # if required, its silence is a robot at rest, if its topic exists
    # The rest concern running nodes alone.
    on_delay: Callable[[float, float], None] | None = None  # told a message's time and lateness
    reports_silence: bool = False  # if required, the part itself says when it is missing
    latched: bool = False
    latest_only: bool = False  # earlier messages may be dropped
    urgent: bool = False  # handled at once, whatever the clock does
    any_type: bool = False  # if urgent: a type that is not listed is read too, as serialized bytes
    common_fields: bool = False  # the handler takes a stand-in, as from sim_power.ros.runtime.cdr


def _type_name(message_type: str | type) -> str:
    """Name a type as the graph and bags do: package/msg/Name."""
    if isinstance(message_type, type):
        return f'{message_type.__module__.partition(".")[0]}/msg/{message_type.__name__}'
    parts = message_type.split('/')
    return '/msg/'.join(parts) if len(parts) == 2 else message_type

"""What a battery tells its consumers and sources: whether it is on, and what it has switched."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from sim_power.core.inputs import PartInput
from sim_power.core.messages import BadMessage
from sim_power.core.parts import Listener
from sim_power.system.switches import Switch


class Position(NamedTuple):
    is_on: bool
    fuel_wh: float | None  # None where there is no tank

    @property
    def fuel(self) -> float:
        return math.inf if self.fuel_wh is None else 3600.0 * self.fuel_wh

    @classmethod
    def of(cls, switch: Switch) -> Position:
        return cls(switch.is_on, switch.fuel / 3600.0 if switch.fuel < math.inf else None)


def encode(positions: dict[str, Position]) -> str:
    return json.dumps({name: position._asdict() for name, position in positions.items()})


class Feed:
    """A battery in the same process writes straight into it."""

    def __init__(self) -> None:
        self.is_powered: bool | None = None  # until the battery has spoken
        self.positions: dict[str, Position] = {}  # by full name


class RemoteFeed(Feed, Listener):
    """That of a battery in another process, from two latched topics."""

    def __init__(self, powered_topic: str, switches_topic: str) -> None:
        super().__init__()
        self._topics = powered_topic, switches_topic

    def inputs(self) -> list[PartInput]:
        types = ('std_msgs/msg/Bool', 'std_msgs/msg/String')
        wired = zip(types, self._topics, (self._on_powered, self._on_switches), strict=True)
        return [PartInput(*each, required=False, lasting=True, latched=True) for each in wired]

    def _on_powered(self, message: Any, time: float) -> None:
        self.is_powered = bool(message.data)

    def _on_switches(self, message: Any, time: float) -> None:
        try:
            told = json.loads(message.data).items()
            self.positions = {name: _position(**each) for name, each in told}
        except (ValueError, TypeError, AttributeError, RecursionError, OverflowError):
            raise BadMessage('it is not from a battery; publish on another topic') from None


def _position(is_on: Any, fuel_wh: Any) -> Position:
    if not (isinstance(is_on, bool) and (fuel_wh is None or 0.0 <= fuel_wh < math.inf)):
        raise ValueError
    return Position(is_on, None if fuel_wh is None else float(fuel_wh))

"""Telling when a required input is missing, for running nodes and for `PowerSystem`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from sim_power.core.inputs import PartInput
from sim_power.core.notices import Notice
from sim_power.core.parts import Part

SILENCE = 5.0  # s for which an input may be missing, unless its own period is longer


class Wait(NamedTuple):
    """A fault that ends once an input comes. Until it is overdue, only a verdict counts it."""

    notice: Notice
    is_overdue: bool = True


class Silence:
    """When a part last used a message of one of its inputs."""

    def __init__(self, source: PartInput, topic: str, host: Any, start: float) -> None:
        self.source, self.topic, self.host = source, topic, host
        self.restart(start)

    def restart(self, start: float) -> None:
        self._start, self.heard = start, -math.inf

    @property
    def part(self) -> Part[Any]:
        """Its host has none yet while that part asks for a shared listener."""
        part: Part[Any] = self.host.part
        return part

    @property
    def has_come(self) -> bool:
        return self.heard > -math.inf

    @property
    def since(self) -> float:
        """The time from which a message is awaited, or infinity if none is."""
        if not self.source.required or (self.has_come and not self.source.steady):
            return math.inf
        return max(self.heard, self._start, self.part.listens_from)

    @property
    def limit(self) -> float:
        """The seconds of silence that make a fault."""
        return max(SILENCE, self.part.patience) if self.has_come else SILENCE

    def is_in_doubt(self, now: float) -> bool:
        """Tell whether a figure that was taken now would lack something."""
        if not self.has_come:
            return now >= self.since
        return self.source.steady and self.part.has_lapsed(now)

    def notice(self, now: float, fix: str) -> Notice:
        text = f'nothing has come on {self.topic}'
        if self.has_come:
            text = f'{self.topic} has been silent for {now - self.since:.0f} s'
        return Notice('silent_topic', self.topic, text, fix)

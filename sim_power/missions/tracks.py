"""Turning streams of messages into columns of a profile, on one grid of times."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.bus.bus import STREAM_LENGTH
from sim_power.bus.meter import Meter
from sim_power.consumers.metered import MeteredConsumer
from sim_power.logs.profile import Floats
from sim_power.messages import BadMessage, finite
from sim_power.params.declaration import SettingError, params_of
from sim_power.system.configuration import NodeConfig

BOOL, FLOAT = 'std_msgs/msg/Bool', 'std_msgs/msg/Float64'
ROUNDING = 1e-6  # seconds: as fine as a float holds today's date


class Feed(NamedTuple):
    topic: str
    types: tuple[str, ...]
    handler: Callable[[Any, float], object]
    required: bool = True
    lasting: bool = False  # it holds whatever its stamp, and across a reset


class Track(ABC):
    """One value for each time of `grid`, filled in as messages bring the time forward."""

    def __init__(self, grid: Floats) -> None:
        self.grid = grid
        self.values = np.zeros(len(grid))
        self._filled, self._next = 0, float(grid[0])

    @abstractmethod
    def feeds(self) -> list[Feed]: ...

    @abstractmethod
    def value(self, time: float) -> float: ...

    def fill_before(self, time: float) -> None:
        while self._next < time - ROUNDING:
            self.values[self._filled] = self.value(self._next)
            self._filled += 1
            more = self._filled < len(self.grid)
            self._next = float(self.grid[self._filled]) if more else math.inf


class ConsumerTrack(Track):
    """The joules that one consumer has drawn."""

    def __init__(self, grid: Floats, node: NodeConfig, warn: Callable[[str], None]) -> None:
        super().__init__(grid)
        assert node.kind.consumer
        self.node = node
        self._heard = float(grid[0])
        self.metered = MeteredConsumer(node.kind.consumer, node.settings, self._heard, warn)

    def feeds(self) -> list[Feed]:
        resolve, params = self.node.resolve, params_of(self.node.kind.settings_type)
        feeds = [
            Feed(resolve(source.topic), source.type_names, partial(self._take, i), source.required)
            for i, source in enumerate(self.metered.inputs)
        ]
        for topic, name in self.metered.consumer.commands().items():
            types = (BOOL if params[name].item is bool else FLOAT,)
            feeds.append(Feed(resolve(topic), types, partial(self._command, name), False, True))
        return feeds

    def value(self, time: float) -> float:
        return self.metered.joules(time)

    def _take(self, index: int, message: Any, time: float) -> None:
        if index or not self.metered.consumer.looks_back:
            self.metered.feed(index, message, time)
            return
        before = self.metered.joules(time)
        if self.metered.feed(index, message, time) and time > self._heard:
            # What it measured was drawn since the last message: all at once, it would be a surge.
            passed = slice(int(self.grid.searchsorted(self._heard, 'right')), self._filled)
            shares = (self.grid[passed] - self._heard) / (time - self._heard)
            self.values[passed] += (self.metered.joules(time) - before) * shares
            self._heard = time

    def _command(self, name: str, message: Any, time: float) -> None:
        try:
            settings = self.metered.consumer.settings.changed({name: message.data})
        except SettingError as error:
            raise BadMessage(str(error)) from None
        self.metered.configure(settings, time)


class LoadTrack(Track):
    """The joules of a topic of plain watts."""

    def __init__(self, grid: Floats, topic: str) -> None:
        super().__init__(grid)
        self.topic, self._meter = topic, Meter(float(grid[0]))

    def feeds(self) -> list[Feed]:
        return [Feed(self.topic, (FLOAT,), self._take)]

    def value(self, time: float) -> float:
        return self._meter.joules(time)

    def _take(self, message: Any, time: float) -> None:
        self._meter.draw(time, finite(message.data, 'it'))


class SwitchTrack(Track):
    """The last Bool on a topic. A stream of them that stops for `timeout` turns it off."""

    def __init__(self, grid: Floats, topic: str, state: bool, timeout: float = math.inf) -> None:
        super().__init__(grid)
        self.topic, self._state, self._timeout = topic, state, timeout
        self._heard, self._repeats = -math.inf, 0

    def feeds(self) -> list[Feed]:
        return [Feed(self.topic, (BOOL,), self._take, lasting=self._timeout == math.inf)]

    def value(self, time: float) -> float:
        fell_silent = self._repeats >= STREAM_LENGTH and time > self._heard + self._timeout
        return float(self._state and not fell_silent)

    def _take(self, message: Any, time: float) -> None:
        self._repeats = self._repeats + 1 if message.data == self._state else 1
        self._state, self._heard = message.data, time


class AmbientTrack(Track):
    def __init__(self, grid: Floats, topic: str, celsius: float) -> None:
        super().__init__(grid)
        self.topic, self._celsius = topic, celsius

    def feeds(self) -> list[Feed]:
        return [Feed(self.topic, ('sensor_msgs/msg/Temperature',), self._take)]

    def value(self, time: float) -> float:
        return self._celsius

    def _take(self, message: Any, time: float) -> None:
        if not COLDEST <= message.temperature <= HOTTEST:
            raise BadMessage(f'{message.temperature:g} is no ambient temperature in °C')
        self._celsius = message.temperature

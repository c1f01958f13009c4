"""A consumer joined to its meter."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from sim_power.bus.meter import Meter
from sim_power.consumers.base import Consumer, ConsumerSettings
from sim_power.consumers.mechanics import with_idle_floor
from sim_power.errors import InputError
from sim_power.messages import BadMessage, finite

# Told of energy that a consumer measured in hindsight: from when, until when, and how many joules.
LookBack = Callable[[float, float, float], None]


class MeteredConsumer:
    """Feeds a consumer its messages, and integrates what it demands from `start` on."""

    def __init__(
        self,
        consumer_type: type[Consumer[Any]],
        settings: ConsumerSettings,
        start: float,
        warn: Callable[[str], None],
        on_look_back: LookBack | None = None,
    ) -> None:
        self._on_look_back = on_look_back
        self.consumer = consumer_type(settings, warn)
        self.inputs = self.consumer.inputs()
        if not isinstance(self.inputs, list | tuple):
            raise InputError(
                f'{consumer_type.__name__}.inputs() gives no list; return [Input(...)]'
            )
        self.meter = Meter(start)
        self._heard = self._changed = start
        self._draw(start)

    def feed(self, index: int, message: Any, time: float) -> bool:
        """Hand over a message of `inputs[index]`, and tell whether it concerned the consumer.

        Raises BadMessage, having metered nothing, if it cannot be used.
        """
        if self.inputs[index].handler(message, time) is False:
            return False
        previous = self._heard
        if index == 0:
            self._heard = time
        self._draw(time)
        if self.consumer.looks_back and index == 0:
            since = max(previous, self._changed)
            if time > since:
                joules = (self._watts - self._idle) * (time - since)
                self.meter.add(joules)
                if self._on_look_back:
                    self._on_look_back(since, time, joules)
        return True

    def configure(self, settings: ConsumerSettings, time: float) -> None:
        if settings.enabled != self.consumer.settings.enabled:
            self._changed = time
        self.consumer.settings = settings
        try:
            self._draw(time)
        except (BadMessage, InputError) as error:
            self.consumer.warn(f'kept its last power under the new parameters, as {error}')

    def watts(self, time: float) -> float:
        # A command repeated exactly as the last one ends must not flicker on rounding.
        return self._watts if time <= self._until + 1e-9 else self._idle

    def joules(self, time: float) -> float:
        return self.meter.joules(time)

    def _draw(self, time: float) -> None:
        consumer = self.consumer
        settings = consumer.settings
        if settings.enabled:
            if (demand := consumer.demand()) is None:
                raise InputError(f'{type(consumer).__name__}.demand() gives None; return the watts')
            demand = finite(demand, 'the power that it leads to')
            self._idle = consumer.idle()
            self._watts = with_idle_floor(demand, self._idle)
        else:
            self._watts = self._idle = 0.0
        self._until = self._heard + consumer.hold()
        # What looks back is added once it is measured: it is never extrapolated.
        until = -math.inf if consumer.looks_back else self._until
        self.meter.draw(time, self._watts, until, self._idle)

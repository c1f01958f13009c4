"""A consumer joined to its meter. A source is metered in the same way, as a negative load."""

from __future__ import annotations

import copy
import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from sim_power.core.errors import USER_ERRORS, InputError, quoted, raised
from sim_power.core.inputs import Input
from sim_power.core.messages import BadMessage, finite
from sim_power.core.notices import Notice, Warn, ignore
from sim_power.devices.consumers.base import BaseConsumer
from sim_power.devices.consumers.mechanics import with_idle_floor
from sim_power.devices.device import Device, DeviceSettings
from sim_power.devices.gaps import Gaps
from sim_power.devices.meter import Meter
from sim_power.devices.sources.base import BaseSource

# Told of energy that a consumer measured in hindsight: from when, until when, and how many joules.
LookBack = Callable[[float, float, float], None]
JITTER = 0.25  # of a period, by which the next message may be late
DELAY_MEMORY = 2.0  # s for which the longest delay of an input is expected again


class MeteredDevice:
    """Feeds a consumer its messages, and integrates what it demands from `start` on.

    What the consumer's own code raises comes out as an InputError.
    """

    def __init__(
        self,
        consumer_type: type[Device[Any]],
        settings: DeviceSettings,
        start: float,
        warn: Warn,
        on_look_back: LookBack | None = None,
    ) -> None:
        self._on_look_back = on_look_back
        with reporting(consumer_type):
            self.consumer = consumer_type(settings, partial(_as_notice, warn))
            if not (
                isinstance(self.inputs, list | tuple)
                and all(isinstance(source, Input) for source in self.inputs)
            ):
                raise InputError(
                    f'{consumer_type.__name__}.inputs() gives no list; return [Input(...)]'
                )
            if any(inspect.iscoroutinefunction(source.handler) for source in self.inputs):
                raise InputError(f'{consumer_type.__name__} has an async handler; use a plain def')
            if not self.inputs and callable(getattr(self.consumer, 'input', None)):
                name, fix = consumer_type.__name__, 'did you mean inputs for its input?'
                warn(Notice('inputs_misspelt', name, f'{name} reads no topic', fix))
            self._watts, self._idle, self._hold = _ask(self.consumer)
        self.restart(start)

    @cached_property
    def inputs(self) -> list[Input]:
        return self.consumer.inputs()

    def __getstate__(self) -> dict[str, Any]:
        """A copy asks its own consumer for the inputs, as a handler may be a closure over it."""
        return {name: value for name, value in vars(self).items() if name != 'inputs'}

    def restart(self, start: float) -> None:
        """Meter afresh, with the consumer as it is."""
        self.meter = Meter(start)
        self._heard = self._changed = self._latest = start
        self._gaps: Gaps | None = None
        self._follow_period()
        self._delay, self._delayed = 0.0, start
        self._draw(start, self._watts, self._idle, self._hold)

    def feed(self, index: int, message: Any, time: float) -> bool:
        """Hand over a message of `inputs[index]`, and tell whether it concerned the consumer.

        Raises BadMessage, having metered nothing, if it cannot be used.
        """
        time = self._latest = max(time, self._latest)  # one that was overtaken counts from now
        if self.inputs[index].handler(message, time) is False:
            return False
        asked, previous = _ask(self.consumer), self._heard
        if index == 0:
            self._heard = time
            if gaps := self._gaps:
                gaps.note(time, self._watts - self._idle, asked[0] - asked[1])
                self.consumer.patience = gaps.patience
        self._draw(time, *asked)
        if getattr(self.consumer, 'restated_joules', None):
            self._restate(time)
        if self.consumer.looks_back and index == 0:
            since = max(previous, self._changed)
            if time > since:
                self._look_back(since, time, self._watts - self._idle)
        return True

    def _restate(self, time: float) -> None:
        assert isinstance(self.consumer, BaseConsumer) and self.consumer.restated_joules
        (since, joules), self.consumer.restated_joules = self.consumer.restated_joules, None
        if time > since:
            self._look_back(since, time, joules / (time - since))

    def _look_back(self, since: float, until: float, watts: float) -> None:
        joules = watts * (until - since)
        self.meter.add(joules)
        if self._on_look_back:
            self._on_look_back(since, until, joules)

    def _follow_period(self) -> None:
        """Let the first input's own period stand in for a timeout that is not stated."""
        settings = self.consumer.settings
        if not settings.follows_period:
            self._gaps = None
        elif not self._gaps:
            fill = None if self.consumer.looks_back else self._look_back
            self._gaps = Gaps(settings.abilities().needs_stream, fill)
            self.consumer.patience = self._gaps.patience

    def gap_fault(self, now: float, topic: str, has_ended: bool = False) -> Notice | None:
        """Return the fault, if gaps in its first input, `topic`, leave its energy in doubt.

        The consumer warns of its own doubts at the same moments.
        """
        if isinstance(self.consumer, BaseConsumer):
            self.consumer.report_faults(has_ended)
        return self._gaps.fault(now, topic, has_ended) if self._gaps else None

    def note_delay(self, time: float, delay: float) -> None:
        """Expect the first input's next messages to come as late as that of `time` did."""
        if delay >= self._delay or time - self._delayed > DELAY_MEMORY:
            self._delay, self._delayed = delay, time

    def vet(self, settings: DeviceSettings) -> None:
        """Raise InputError if the consumer fails on `settings`, as it is now or after a reset."""
        trial = copy.copy(self.consumer)
        trial.settings = settings
        with reporting(type(trial)):
            _ask(trial)
        MeteredDevice(type(trial), settings, 0.0, ignore)

    def configure(self, settings: DeviceSettings, time: float) -> None:
        if settings.enabled != self.consumer.settings.enabled:
            self._changed = time
            if self._gaps:
                self._gaps.interrupt()
        self.consumer.settings = settings
        self._follow_period()
        try:
            with reporting(type(self.consumer)):
                self._draw(time, *_ask(self.consumer))
        except InputError as error:
            text = f'kept its last power under the new parameters, as {error}'
            self.consumer.warn(Notice('device_failed', '', text))

    def watts(self, time: float) -> float:
        """Return the power to report. It outlasts a demand while the next may be on its way."""
        delay = self._delay if self._heard - self._delayed <= DELAY_MEMORY else 0.0
        if self._gaps and self._gaps.period >= self._hold:
            delay += JITTER * self._hold
        # A command repeated exactly as the last one ends must not flicker on rounding.
        return self._watts if time <= self._heard + self._hold + delay + 1e-9 else self._idle

    def lapse(self, time: float) -> float:
        """Return when the demand that holds after `time` falls back to idle, if it ever does."""
        end = self._heard + self._hold
        return end if self._watts != self._idle and end > time + 1e-9 else math.inf

    def is_steady(self, time: float) -> bool:
        """Tell whether its joules will follow `watts(time)` until a message or a change comes."""
        is_held = self._hold == math.inf and not self.consumer.looks_back
        return is_held or self.watts(time) == self._idle

    def silence(self, time: float) -> float:
        """Return the seconds since its last demand lapsed, if that was more than idle."""
        return max(time - self._heard - self._hold, 0.0) if self._watts != self._idle else 0.0

    def joules(self, time: float) -> float:
        return self.meter.joules(time)

    def _draw(self, time: float, watts: float, idle: float, hold: float) -> None:
        hold = self._gaps.hold if self._gaps else hold
        self._watts, self._idle, self._hold = watts, idle, hold
        # What looks back is added once it is measured: it is never extrapolated.
        until = -math.inf if self.consumer.looks_back else self._heard + hold
        self.meter.draw(time, watts, until, idle)


def _as_notice(warn: Warn, told: Notice | str) -> None:
    """Pass a device's warning on. A user's own gives plain text."""
    warn(told if isinstance(told, Notice) else Notice('custom_device', '', str(told)))


@contextmanager
def reporting(consumer_type: type) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BadMessage as error:
        raise InputError(f'{consumer_type.__name__}: {error}') from None
    except USER_ERRORS as error:
        fix = 'correct it there'
        if isinstance(error, AttributeError) and isinstance(error.obj, DeviceSettings):
            fix = f"remove {error.name}, or declare it in your consumer's settings_type"
        raise InputError(f'{consumer_type.__name__}: {raised(error)}; {fix}') from None


def _ask(consumer: Device[Any]) -> tuple[float, float, float]:
    """Return a consumer's watts, its idle watts, and how long the first last."""
    hold = _number(consumer, 'hold', consumer.hold(), 'seconds')
    if not (hold >= 0.0 or consumer.settings.follows_period):
        raise InputError(f'{type(consumer).__name__}.hold() gives {hold:g}; return 0 or more')
    if not consumer.settings.enabled:
        return 0.0, 0.0, hold
    if isinstance(consumer, BaseSource):
        supply = finite(_number(consumer, 'supply', consumer.supply(), 'watts'), 'its power')
        if supply < 0.0:
            name = type(consumer).__name__
            raise InputError(f'{name}.supply() gives {supply:g}; return 0 or more')
        return 0.0 - supply, 0.0, hold
    assert isinstance(consumer, BaseConsumer)
    demand = _number(consumer, 'demand', consumer.demand(), 'watts')
    idle = finite(_number(consumer, 'idle', consumer.idle(), 'watts'), 'the idle power')
    return with_idle_floor(finite(demand, 'the power that it leads to'), idle), idle, hold


def _number(consumer: Device[Any], method: str, value: Any, unit: str) -> float:
    try:
        return float(value + 0.0)
    except TypeError:
        name = f'{type(consumer).__name__}.{method}()'
        raise InputError(f'{name} gives {quoted(value)}; return the {unit}') from None

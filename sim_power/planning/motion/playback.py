"""Playing a track to a consumer, as the messages that it would get from a running robot."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from types import SimpleNamespace as Fields
from typing import Any, TypeVar

import numpy as np

from sim_power.core.inputs import Input
from sim_power.core.notices import Warn, ignore
from sim_power.devices.consumers.base import BaseConsumer, ConsumerSettings
from sim_power.devices.metered import MeteredDevice, reporting
from sim_power.devices.true_motion import as_type, for_true_motion, motion_type, odometry
from sim_power.logs.profile import Floats
from sim_power.planning.motion.track import Track

T = TypeVar('T')
# Work that yields the share of it that is done, often enough for a node to do it piecemeal.
Work = Generator[float, None, T]

BOOL = 'std_msgs/msg/Bool'
PIECE = 200  # moments: a few milliseconds


class Player:
    """A consumer with its settings, and which of its inputs a track can feed.

    Beside its motion, a track sets the parameter `payload`, and is the Bool on `armed_topic`.
    """

    def __init__(self, consumer_type: type[BaseConsumer[Any]], settings: ConsumerSettings) -> None:
        self.consumer_type, self.settings = consumer_type, settings
        self.abilities, self._played = settings.abilities(), for_true_motion(settings)
        if self.abilities.armed_topic == '':
            self._played = self._played.changed({'armed_topic': 'armed'})
        metered = self._start(ignore)
        self.resting_watts, inputs = metered.watts(0.0), metered.inputs if settings.enabled else []
        forms = [self._form(source) for source in inputs]
        self._forms = {index: form for index, form in enumerate(forms) if form}
        self.moves = any(form != BOOL for form in self._forms.values())
        self.has_inputs = bool(inputs)
        self.flies = BOOL in forms
        self.carries = self.moves and self.abilities.payload is not None
        self.unfed = [s.topic for s, f in zip(inputs, forms, strict=True) if s.required and not f]

    def _form(self, source: Input) -> str | None:
        is_armed = source.topic == self._played.abilities().armed_topic
        return BOOL if is_armed and BOOL in source.type_names else motion_type(source)

    def _start(self, warn: Warn) -> MeteredDevice:
        metered = MeteredDevice(self.consumer_type, self._played, 0.0, warn)
        metered.consumer.take_motion_as_true()
        return metered

    def play(self, track: Track, warn: Warn) -> Work[Floats]:
        """Return the watts from each moment of a track to the next."""
        metered = self._start(warn)
        watts = np.full(len(track.time), metered.watts(0.0))
        payload, was_flying = None, None
        for start in range(0, len(watts) if self._forms else 0, PIECE):
            with reporting(self.consumer_type):
                for at, (time, flying, load, motion) in enumerate(_moments(track, start), start):
                    if self.carries and load != payload:
                        payload = load
                        metered.configure(self._played.changed({'payload': load}), time)
                    for index, form in self._forms.items():
                        if form != BOOL:
                            metered.feed(index, as_type(form, motion), time)
                        elif flying != was_flying:
                            metered.feed(index, Fields(data=flying), time)
                    watts[at], was_flying = metered.watts(time), flying
            yield min((start + PIECE) / len(watts), 1.0)
        if isinstance(metered.consumer, BaseConsumer):
            metered.consumer.report_faults(has_ended=True)
        return watts[1:] if self.consumer_type.looks_back else watts[:-1]


def finished(work: Work[T], on_progress: Callable[[float], None] | None = None) -> T:
    """Do all of some work at once."""
    try:
        while True:
            share = next(work)
            if on_progress:
                on_progress(share)
    except StopIteration as end:
        result: T = end.value
        return result


def _moments(track: Track, start: int) -> Iterator[tuple[float, bool, float | None, Fields]]:
    piece = slice(start, start + PIECE)
    times = track.time[piece].tolist()
    loads = [None] * len(times) if track.payload is None else track.payload[piece].tolist()
    columns = (track.flying, track.position, track.orientation, track.velocity, track.yaw_rate)
    rows = zip(times, loads, *(column[piece].tolist() for column in columns), strict=True)
    for time, load, flying, position, orientation, velocity, turn in rows:
        yield time, flying, load, odometry(time, position, orientation, velocity, (0.0, 0.0, turn))

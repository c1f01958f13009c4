"""A measured log from the BatteryState messages of a bag."""

from __future__ import annotations

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError, printable, quoted
from sim_power.core.messages import stamp_of
from sim_power.core.notices import Notice, Notices, Warn
from sim_power.core.progress import Progress
from sim_power.core.timing import WITNESSES
from sim_power.logs.bags.bag import Bag, open_bag
from sim_power.logs.bags.motion import MotionTopics, read_motion
from sim_power.logs.bags.resets import DISORDER, check_one_run
from sim_power.logs.checks import check_profile, has_current, if_known, if_sensed, mend_sign
from sim_power.logs.profile import BODY_AXES, Floats, Profile

BATTERY_STATE = 'sensor_msgs/msg/BatteryState'
NOT_SENT_AMPS, NOT_SENT_VOLTS = np.float32(0.01), np.float32(65.535)  # see _blank_unknowns
MOST_PACKS = 16  # on one topic; more values of `location` than this name something else


def read_battery_states(
    path: str | Path,
    rows: str,
    topic: str | None,
    progress: Progress | None = None,
    *,
    motion: MotionTopics | None = None,
    needs_current: bool = True,
) -> Profile:
    """Read one battery. `topic` may end in `:LOCATION`, for one of several packs on a topic.

    With `motion`, the log gets the motion columns from the bag's odometry.
    """
    topic, colon, location = (topic or '').partition(':')
    passes = _Passes(progress, 3 if motion else 2)
    with open_bag(path) as bag:
        topic = _choose(bag, topic)
        bag.on_progress = passes.report
        check_one_run(bag)
        passes.finish_one()
        source = f'{path} ({topic}{colon}{location})'
        table = _one_pack(bag, topic, location if colon else None)
        passes.finish_one()
        notices = Notices(notice.within(bag.source) for notice in bag.notices)
        if len(table) < 2:
            raise InputError(f'{source}: has fewer than two messages; record for longer')
        is_measured = needs_current or _measures_current(table[:, 2])
        if is_measured:
            table = _with_current(table, source, notices.add)
        moments, are_stamps = _moments(table[:, 0], table[:, 1], source)
        order = moments.argsort(kind='stable')
        time = moments[order] - moments.min()
        _, recorded, amps, volts, celsius = table[order].T
        columns: dict[str, Any] = {}
        if motion:
            stamps = moments[order] if are_stamps else None
            battery = (topic, BATTERY_STATE)
            columns = read_motion(bag, battery, motion, stamps, recorded, notices.add)
            passes.finish_one()
    profile = Profile(
        time_s=time,
        current_a=amps if is_measured else None,
        voltage_v=if_known(volts),
        temperature_c=if_sensed(celsius),
        rows=rows,
        source=source,
        notices=notices,
        axes=BODY_AXES,
        **columns,
    )
    if not profile.duration_s:
        raise InputError(f'{source}: no time passes in it; record while the clock runs')
    mend_sign(profile)
    check_profile(profile)
    return profile


class _Passes:
    """The passes over a bag, as one share that only grows."""

    def __init__(self, progress: Progress | None, count: int) -> None:
        self._progress, self._count = progress, count
        self._finished, self._share = 0, 0.0

    def report(self, share: float) -> None:
        self._share = max(self._share, (self._finished + share) / self._count)
        if self._progress:
            self._progress('Reading', self._share)

    def finish_one(self) -> None:
        self.report(1.0)
        self._finished += 1


def _one_pack(bag: Bag, topic: str, location: str | None) -> Floats:
    """Return a row for each message: stamp, time recorded, current, voltage and temperature."""
    values, turns, previous = array('d'), Counter[str](), None
    for _, recorded, state in bag.messages([(topic, BATTERY_STATE)]):
        if state.location != previous and len(turns) <= MOST_PACKS:
            turns[previous := state.location] += 1
        if location is None or state.location == location:
            stamp = stamp_of(state) or math.nan
            values.extend((stamp, recorded / 1e9, state.current, state.voltage, state.temperature))
    # MAVROS publishes all packs on one topic. A pack that is swapped does not come back at once.
    packs = [name for name, count in turns.items() if count >= WITNESSES]
    if location is None and 1 < len(packs) <= len(turns) <= MOST_PACKS:
        raise _no_such_pack(bag, topic, 'has several batteries', packs)
    if location is not None and turns and not values:
        raise _no_such_pack(bag, topic, f'has no battery at {quoted(location)}', turns)
    table = np.frombuffer(values).reshape(-1, 5)
    if 'mavros' in topic.split('/') or any(re.fullmatch(r'id\d+', name) for name in turns):
        _blank_unknowns(table[:, 2], table[:, 3])
    return table


def _no_such_pack(bag: Bag, topic: str, problem: str, locations: Iterable[str]) -> InputError:
    names = ', '.join(printable(f'{topic}:{name}') for name in sorted(locations))
    return InputError(
        f'{bag.source}: {topic} {problem}; choose one of {names} with {caller.option("topic")}'
    )


def _blank_unknowns(amps: Floats, volts: Floats) -> None:
    """MAVROS scales MAVLink's "not sent", -1 cA and 65535 mV, like any value (sys_status.cpp).

    It also negates the current, as BatteryState asks, and sums no cells to 0 V.
    """
    amps[amps == NOT_SENT_AMPS] = math.nan
    volts[(volts == NOT_SENT_VOLTS) | (volts == 0.0)] = math.nan


def _measures_current(amps: Floats) -> bool:
    return has_current(amps) and not (amps[np.isfinite(amps)] == NOT_SENT_AMPS).all()


def _with_current(table: Floats, source: str, warn: Warn) -> Floats:
    measured = np.isfinite(table[:, 2])
    amps = table[measured, 2]
    if not _measures_current(amps):
        seen = f'{amps[0]:g} A throughout' if len(amps) > 1 else 'unknown'
        raise InputError(
            f'{source}: this robot measures no current (it is {seen}); log the pack under load '
            'with a current sensor'
        )
    if not measured.all():
        text = f'{(~measured).sum()} messages have no current and are left out'
        warn(Notice('rows_without_current', source, text))
    return table[measured]


def _moments(stamps: Floats, recorded: Floats, source: str) -> tuple[Floats, bool]:
    """Go by the stamps, unless the driver leaves them unset or frozen. Tell whether it did."""
    stamps = stamps.copy()
    if np.isnan(stamps[0]) and stamps[1] < 60.0:
        stamps[0] = 0.0  # simulated time starts at a true zero
    if np.isnan(stamps).any() or stamps[0] == stamps[-1]:
        return recorded, False
    if (fall := (np.maximum.accumulate(stamps) - stamps).max()) > DISORDER:
        raise InputError(
            f'{source}: time runs backwards by {fall:.3g} s in its stamps, as after a reset or '
            'with two publishers; record one run of one battery'
        )
    return stamps, True


def _choose(bag: Bag, topic: str) -> str:
    topics = bag.topics_of(BATTERY_STATE)
    if not topics:
        raise InputError(f'{bag.source}: holds no BatteryState messages; record battery_state')
    if topic and (name := '/' + topic.lstrip('/')) in topics:
        return name
    if not topic and len(topics) == 1:
        return topics[0]
    problem = f'has no BatteryState on {quoted(topic)}' if topic else 'has several batteries'
    fix = f'choose one of {", ".join(topics)} with {caller.option("topic")}'
    raise InputError(f'{bag.source}: {problem}; {fix}')

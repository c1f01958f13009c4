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
from sim_power.logs.bags.clock import CLOCK
from sim_power.logs.bags.gauges import COUNTER, FIELDS, by_charge, in_units, is_recorder_right
from sim_power.logs.bags.motion import MotionTopics, read_motion
from sim_power.logs.bags.resets import DISORDER, check_one_run
from sim_power.logs.checks import (
    check_profile,
    gaps,
    gauge_fall,
    has_current,
    if_known,
    if_sensed,
    mend_sign,
    no_current,
)
from sim_power.logs.options import LogOptions, not_used
from sim_power.logs.profile import BODY_AXES, Floats, Profile, Switches
from sim_power.logs.runs import LoggedRun, joined, known_current, runs_of_one_charge
from sim_power.logs.voltage_signs import both_rises_and_falls, sign_by_voltage

BATTERY_STATE = 'sensor_msgs/msg/BatteryState'
STAMP, RECORDED, AMPS, VOLTS, CELSIUS, STATUS, SHARE, CHARGE, PRESENT = range(9)  # of a table
CHARGING, DISCHARGING, FULL = 1, 2, 4  # power_supply_status
NOT_SENT_AMPS, NOT_SENT_VOLTS = np.float32(0.01), np.float32(65.535)  # see _blank_unknowns
PX4_NO_SENSOR, SATURATED = 1.0, np.float32(327.67)
UNMEASURED = 0.02  # the share of a log in which a pack may discharge at 0 A
CLOCK_SET = 10.0  # times their usual pace against the recorder, at which stamps have leapt
MOST_PACKS = 16  # on one topic; more values of `location` than this name something else


def read_battery_states(
    path: str | Path,
    rows: str,
    topic: str | None,
    progress: Progress | None = None,
    *,
    motion: MotionTopics | None = None,
    needs_current: bool = True,
    options: LogOptions | None = None,
) -> Profile:
    """Read one battery. `topic` may end in `:LOCATION`, for one of several packs on a topic.

    With `motion`, the log gets the motion columns from the bag's odometry.
    """
    topic, colon, location = (topic or '').partition(':')
    options = options or LogOptions()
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
        given = options.columns or {}
        said = {name: field for name, field in given.items() if field in FIELDS.get(name, ())}
        if said != given:
            notices.add(not_used(path, 'columns', 'this is a bag'))
        _blank_absent(table)
        is_simulated = '/clock' in bag.topics_of(CLOCK)
        if is_simulated or options.is_time_scaled:
            said.setdefault(COUNTER, '')  # its current is exact, whatever its time_scale
        if not _measures_current(table, source, needs_current):
            table[:, AMPS] = math.nan
        table, time, are_stamps = _one_charge(table, source, options, notices.add)
        if are_stamps and not is_simulated:
            charge = table[:, CHARGE] * (said.get(COUNTER) != '')
            stamped = (time, table[:, RECORDED], table[:, AMPS], table[:, SHARE], charge)
            if is_recorder_right(source, *stamped):
                time, are_stamps = np.sort(table[:, RECORDED]) - table[:, RECORDED].min(), False
        in_units(source, said, time, table[:, AMPS], table[:, VOLTS], table[:, SHARE])
        columns: dict[str, Any] = {}
        if motion:
            stamps, battery = table[:, STAMP] if are_stamps else None, (topic, BATTERY_STATE)
            columns = read_motion(bag, battery, motion, stamps, table[:, RECORDED], notices.add)
            passes.finish_one()
    profile = Profile(
        time_s=time,
        current_a=if_known(table[:, AMPS]),
        voltage_v=if_known(table[:, VOLTS]),
        temperature_c=if_sensed(table[:, CELSIUS]),
        rows=rows,
        source=source,
        notices=notices,
        axes=BODY_AXES,
        **columns,
    )
    if not profile.duration_s:
        raise InputError(f'{source}: no time passes in it; record while the clock runs')
    _settle_sign(profile, table[:, STATUS], table[:, SHARE])
    if (amps := profile.current_a) is not None:
        profile.current_a = by_charge(source, said, time, amps, profile.voltage_v, table[:, CHARGE])
    # A charge that agrees with the current outweighs a percentage.
    if not (COUNTER in said or (table[:, CHARGE] > 0.0).any()):
        profile.gauge_fall = gauge_fall(table[:, SHARE])
    check_profile(profile, options, are_rows_known=True)  # a message holds until the next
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
    """Return a row for each message, with the columns from STAMP to PRESENT."""
    values, turns, previous = array('d'), Counter[str](), None
    for _, recorded, state in bag.messages([(topic, BATTERY_STATE)]):
        if state.location != previous and len(turns) <= MOST_PACKS:
            turns[previous := state.location] += 1
        if location is None or state.location == location:
            stamp = stamp_of(state) or math.nan
            values.extend((stamp, recorded / 1e9, state.current, state.voltage, state.temperature))
            values.extend(
                (state.power_supply_status, state.percentage, state.charge, state.present)
            )
    # MAVROS publishes all packs on one topic. A pack that is swapped does not come back at once.
    packs = [name for name, count in turns.items() if count >= WITNESSES]
    if location is None and 1 < len(packs) <= len(turns) <= MOST_PACKS:
        raise _no_such_pack(bag, topic, 'has several batteries', packs)
    if location is not None and turns and not values:
        raise _no_such_pack(bag, topic, f'has no battery at {quoted(location)}', turns)
    table = np.frombuffer(values).reshape(-1, PRESENT + 1)
    if values and not state.capacity > 0.0:
        _blank_a_percentage(table[:, CHARGE], table[:, SHARE])
    if 'mavros' in topic.split('/') or any(re.fullmatch(r'id\d+', name) for name in turns):
        _blank_unknowns(table[:, AMPS], table[:, VOLTS])
    return table


def _no_such_pack(bag: Bag, topic: str, problem: str, locations: Iterable[str]) -> InputError:
    names = ', '.join(printable(f'{topic}:{name}') for name in sorted(locations))
    return InputError(
        f'{bag.source}: {topic} {problem}; choose one of {names} with {caller.option("topic")}'
    )


def _blank_unknowns(amps: Floats, volts: Floats) -> None:
    """MAVROS scales MAVLink's "not sent", -1 cA and 65535 mV, like any value (sys_status.cpp).

    It also negates the current, as BatteryState asks, so PX4's -1 A for no sensor becomes 1 A. No
    cells sum to 0 V.
    """
    amps[(amps == NOT_SENT_AMPS) | (amps == PX4_NO_SENSOR) | (abs(amps) >= SATURATED)] = math.nan
    volts[(volts == NOT_SENT_VOLTS) | (volts == 0.0)] = math.nan


def _blank_absent(table: Floats) -> None:
    """A driver that has lost its pack says so, and sends zeros or its last readings.

    Others never set `present`, or clear it while they go on measuring.
    """
    if not table[:, PRESENT].any():
        return
    edges = np.flatnonzero(np.diff(table[:, PRESENT], prepend=1.0, append=1.0))
    for start, stop in edges.reshape(-1, 2):
        readings = np.nan_to_num(table[start:stop, AMPS : VOLTS + 1])
        if not (np.ptp(readings, axis=0).any() and readings[:, 1].any()):
            table[start:stop, [AMPS, VOLTS, CELSIUS, SHARE, CHARGE]] = math.nan


def _blank_a_percentage(charge: Floats, share: Floats) -> None:
    """A driver that knows no capacity may give its percentage as the charge too."""
    if any(np.allclose(charge, share * full, 1e-3, equal_nan=True) for full in (0.01, 1.0, 100.0)):
        charge[:] = math.nan


def _measures_current(table: Floats, source: str, is_needed: bool) -> bool:
    """Some robots measure only what their dock gives."""
    amps = table[np.isfinite(table[:, AMPS]), AMPS]
    draining = table[table[:, STATUS] == DISCHARGING, AMPS]
    # MAVROS's values for no sensor, on a topic that has been renamed.
    is_px4 = len(draining) == len(table) and (amps == PX4_NO_SENSOR).all()
    if not has_current(amps) or (amps == NOT_SENT_AMPS).all() or is_px4:
        seen = f'{amps[0]:g} A throughout' if len(amps) > 1 else 'unknown'
    elif len(draining) > max(UNMEASURED * len(table), 1) and not has_current(draining):
        seen = f'{"0 A" if np.isfinite(draining).any() else "unknown"} whenever it discharges'
    else:
        return True
    if is_needed:
        raise InputError(
            f'{source}: this robot measures no current (it is {seen}); log the pack under load '
            'with a current sensor'
        )
    return False


def _one_charge(
    table: Floats, source: str, options: LogOptions, warn: Warn
) -> tuple[Floats, Floats, bool]:
    """Return the rows to read, their times from zero, and whether those follow their stamps."""
    stamps = table[:, STAMP]
    if np.isnan(stamps[0]) and stamps[1] < 60.0:
        stamps[0] = 0.0  # simulated time starts at a true zero
    # A driver may leave its stamps unset or frozen.
    are_stamps = np.isnan(stamps).mean() < 0.1 and np.nanmax(stamps) > np.nanmin(stamps)
    table = table[np.isfinite(stamps)] if are_stamps else table
    moments = (
        _without_leaps(table[:, STAMP], table[:, RECORDED]) if are_stamps else table[:, RECORDED]
    )
    starts = np.flatnonzero(np.diff(moments) < -DISORDER) + 1
    if len(starts) > max(1, len(table) // 10):
        raise InputError(
            f'{source}: time runs backwards {len(starts)} times in its stamps, as with two '
            'publishers; record one battery on each topic'
        )
    parts = [
        rows[moments[rows].argsort(kind='stable')]
        for rows in np.split(np.arange(len(table)), starts)
    ]
    has_sensor = np.isfinite(table[:, AMPS]).any()
    runs = [
        LoggedRun(
            moments[rows], -table[rows, AMPS], table[rows, VOLTS], np.full(len(rows), has_sensor)
        )
        for rows in parts
    ]
    cause = 'its stamps start again, as at a reset or a reboot'
    kept = []
    for index in runs_of_one_charge(source, runs, cause, options.run, warn):
        table[parts[index], AMPS] = amps = -known_current(source, runs[index], options.gaps)
        kept.append(parts[index][np.isfinite(amps) | ~has_sensor])
    if not (kept := [rows for rows in kept if len(rows)]):
        raise no_current(source, has_motion=False)
    are_stamps = are_stamps and len(runs) == 1 and np.array_equal(moments, table[:, STAMP])
    return table[np.concatenate(kept)], joined([moments[rows] for rows in kept]), bool(are_stamps)


def _without_leaps(stamps: Floats, recorded: Floats) -> Floats:
    """Take out the steps in which the robot's clock was set ahead, while the recorder ran on."""
    steps, waits = np.diff(stamps), np.diff(recorded)
    if not (wait := np.median(waits)) > 0.0:
        return stamps
    expected = waits * np.median(steps) / wait
    is_leap = gaps(stamps) & (steps > CLOCK_SET * expected)
    closed: Floats = stamps - np.r_[0.0, np.cumsum((steps - expected) * is_leap)]
    return closed


def _settle_sign(profile: Profile, status: Floats, share: Floats) -> None:
    """Go by the status, the voltage and the percentage, as many drivers give no sign or the other.

    MAVROS says DISCHARGING whatever happens, so a status that never changes yields to the voltage.
    """
    time, amps, volts = profile.time_s, profile.current_a, profile.voltage_v
    if amps is None:
        return
    out, into = (float(amps[status == each].sum()) for each in (DISCHARGING, CHARGING))
    is_unsigned = amps.min() >= 0.0 or amps.max() <= 0.0
    by_voltage = 0 if volts is None else sign_by_voltage(time, amps, volts)
    is_mixed = volts is not None and is_unsigned and both_rises_and_falls(time, np.abs(amps), volts)
    known = share[share > 0.0]
    is_draining = len(known) > 1 and known[-1] < known[0]
    if out > 0.0 and (into or not by_voltage):
        is_right = np.isin(status, (CHARGING, FULL)) & (into > 0.0)
        signed = np.where(is_right, amps, -amps)
    elif is_unsigned and out < 0.0 and into < 0.0 and _rises(volts, status == CHARGING):
        signed = np.where(status == CHARGING, -amps, amps)
    elif is_mixed and not into:
        raise InputError(
            f'{profile.source}: its current has one sign, but its voltage both rises and falls, '
            'and power_supply_status does not tell which way it flows; record that status, or cut '
            'the bag where the charging starts'
        )
    elif not by_voltage and amps.sum() > 0.0 and is_unsigned and is_draining:
        signed = -amps
    else:
        if not (out < 0.0 < into):
            mend_sign(profile)
        return
    profile.current_a = signed
    text = "the current's sign contradicts the battery's status or percentage, which is followed"
    profile.notices.add(Notice('sign_from_status', profile.source, text))


def _rises(volts: Floats | None, is_charging: Switches) -> bool:
    """Tell whether it does while charging. A robot may draw more than its charger gives."""
    if volts is None:
        return True
    return bool(np.nansum(np.diff(volts)[is_charging[1:] & is_charging[:-1]]) >= 0.0)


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

"""A profile from a flight log, whatever its format."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.core.progress import Progress
from sim_power.logs.checks import check_profile, if_known, if_sensed, mend_sign
from sim_power.logs.flight.dataflash import read_dataflash
from sim_power.logs.flight.log_file import LogFile
from sim_power.logs.flight.series import (
    LoggedBattery,
    LoggedMotion,
    Readings,
    during,
    held,
    misplaced,
    runs,
    sampled,
    unless,
)
from sim_power.logs.flight.telemetry import read_telemetry
from sim_power.logs.flight.ulog import read_ulog
from sim_power.logs.profile import WORLD_AXES, Floats, Profile

MOST_ROWS = 500_000
# Two of the formats have no checksum, so only its size can give a damaged number away.
MOST_AMPS, MOST_VOLTS, MOST_SPEED, MOST_TURN_RATE = 5000.0, 2000.0, 500.0, 100.0
REVERSING = 0.1  # m/s backwards; less may be noise
MOST_LISTED = 12
COUNTER_TOLERANCE, COUNTER_SLACK = 0.05, 3.0  # a share, and mAh: telemetry counts whole ones
LEAST_FLIGHT, LEAST_AMPS = 5.0, 0.3  # seconds and amperes
READERS = {'.ulg': read_ulog, '.bin': read_dataflash, '.tlog': read_telemetry}


def is_flight_log(path: str | Path) -> bool:
    return Path(path).suffix.lower() in READERS


def read_flight_log(
    path: str | Path,
    rows: str = 'start',
    instance: int | None = None,
    progress: Progress | None = None,
    needs_current: bool = True,
) -> Profile:
    """Read the battery that the log numbers `instance`, or the only one that measures current.

    Unless it `needs_current`, one that measures only its voltage is the second choice.
    """
    log = LogFile(path, progress)
    with np.errstate(all='ignore'):  # damaged bytes make any number, infinities included
        batteries = READERS[Path(path).suffix.lower()](log)
        instance = _choose(log, batteries, instance, needs_current)
        source = f'{path} (battery {instance})' if len(batteries) > 1 else str(path)
        return _to_profile(log, source, batteries[instance], rows)


def _to_profile(log: LogFile, source: str, battery: LoggedBattery, rows: str) -> Profile:
    has_current, motion, notices = battery.measures_current, battery.motion, Notices()
    readings = _sound_rows(source, battery.readings, has_current, notices)
    chosen = _main_run(readings, motion, has_current, notices)
    run = readings.where(chosen)
    run = run.where(np.diff(run.time, append=np.inf) > 0)  # two links may deliver one message
    if len(run) < 2:
        raise InputError(
            f"{source}: no time passes between its battery's readings; give a longer log, from "
            'firmware that logs their time'
        )
    profile = Profile(
        time_s=run.time - run.time[0],
        current_a=-run['amps'] if has_current else None,
        voltage_v=if_known(_within(run['volts'], 1e-3, MOST_VOLTS)),
        temperature_c=if_sensed(_within(run['celsius'], COLDEST, HOTTEST)),
        rows=rows,
        source=source,
        notices=log.notices(),
        axes=WORLD_AXES,
        **_motion_columns(motion, readings, chosen, run.time),
    )
    notices += motion.notices
    is_reversed = _drawn(run) < 0 and mend_sign(profile)  # as by a sensor fitted backwards
    if profile.current_a is not None:
        amps, counter = -profile.current_a, -run['mah'] if is_reversed else run['mah']
        found = _against_counter(profile, amps, counter), _against_flight(profile, amps, motion)
        notices += filter(None, found)
    if not log.is_cut_off and chosen.stop == len(readings) and _never_lands(motion):
        # A cut between two messages leaves no other trace.
        text = 'ends before the vehicle lands or disarms, so it may be cut off'
        notices.add(Notice('ends_in_flight', '', text))
    profile.notices += [notice.within(source) for notice in notices]
    check_profile(profile, has_fixed_rate=True)
    return profile


def _choose(
    log: LogFile, batteries: dict[int, LoggedBattery], instance: int | None, needs_current: bool
) -> int:
    usable = sorted(number for number, battery in batteries.items() if battery.measures_current)
    if not needs_current and (instance is not None or not usable):
        usable = sorted({*usable, *(n for n, each in batteries.items() if each.measures_voltage)})
    if instance in usable:
        return instance
    if instance is None and len(usable) == 1:
        return usable[0]
    if usable:
        if instance is None:
            problem = 'has several batteries'
        elif instance in batteries:
            problem = f'battery {instance} has no measured current'
        else:
            problem = f'has no battery {instance}'
        choices = [_describe(number, batteries[number]) for number in usable[:MOST_LISTED]]
        if len(usable) > MOST_LISTED:
            choices.append(f'one of {len(usable) - MOST_LISTED} more')
        raise InputError(f'{log.path}: {problem}; give {" or ".join(choices)}')
    if not batteries:
        problem, fix = 'holds no battery messages', "turn on the autopilot's battery monitor"
    elif all(len(battery.readings) < 2 for battery in batteries.values()):
        problem, fix = 'holds only one reading of its battery', 'give a longer log'
    else:
        problem = 'its battery has no measured current: it is unknown or zero throughout'
        fix = 'log a flight with a current sensor'
    if log.notices():
        problem, fix = f'is damaged or cut off, and {problem}', f'copy it again, or {fix}'
    raise InputError(f'{log.path}: {problem}; {fix}')


def _describe(number: int, battery: LoggedBattery) -> str:
    readings, facts = battery.readings, []
    if (volts := readings['volts'][readings['volts'] > 0]).size:
        facts.append(f'{np.median(volts):.1f} V')
    if battery.measures_current:
        facts.append(f'{_drawn(readings):.0f} mAh')
    if battery.motion.vehicle:
        facts.insert(0, battery.motion.vehicle)
    return f'{caller.option("instance", number)} ({", ".join(facts)})'


def _drawn(readings: Readings) -> float:
    """Return the mAh drawn."""
    return float(np.nansum(readings['amps'][:-1] * np.diff(readings.time).clip(min=0.0))) / 3.6


def _sound_rows(source: str, readings: Readings, has_current: bool, notices: Notices) -> Readings:
    if len(readings) > MOST_ROWS:
        raise InputError(
            f'{source}: holds more than the limit of {MOST_ROWS:,} readings of a battery; '
            'record each flight in a log of its own'
        )
    readings = readings.where(np.isfinite(readings.time))
    if (wrong := misplaced(readings.time)).any():
        text = f'{wrong.sum()} readings have a time that is out of place and are left out'
        notices.add(Notice('times_out_of_place', '', text))
        readings = readings.where(~wrong)
    if has_current and (unknown := ~(np.abs(readings['amps']) <= MOST_AMPS)).any():
        text = f'{unknown.sum()} of {len(readings)} readings have no current and are left out'
        notices.add(Notice('rows_without_current', '', text))
        readings = readings.where(~unknown)
    return readings


def _main_run(
    readings: Readings, motion: LoggedMotion, has_current: bool, notices: Notices
) -> slice:
    """Return the rows between reboots that draw most. A battery may be changed at each."""
    boots = runs(readings, motion.restarts)
    if has_current:
        sizes, most, unit = [abs(_drawn(readings.where(run))) for run in boots], 'draws most', 'mAh'
    else:
        sizes, most, unit = [float(np.ptp(readings.time[run])) for run in boots], 'is longest', 's'
    chosen = int(np.argmax(sizes))
    if len(boots) > 1:
        text = (
            f'its clock starts again, as at a reboot, so it holds {len(boots)} runs; only run '
            f'{chosen + 1} is read, which {most}: {sizes[chosen]:.0f} of {sum(sizes):.0f} {unit}'
        )
        notices.add(Notice('several_boots', '', text))
    return boots[chosen]


def _motion_columns(
    motion: LoggedMotion, readings: Readings, run: slice, time: Floats
) -> dict[str, Any]:
    velocity, turning, attitude, flying = (
        during(series, readings, run, motion.restarts)
        for series in (motion.velocity, motion.turning, motion.attitude, motion.flying)
    )

    def at_rows(series: Readings, values: Floats, most: float) -> Floats:
        return sampled(series, _within(values, -most, most), time)

    east, north, down = (
        at_rows(velocity, velocity[name], MOST_SPEED) for name in ('east', 'north', 'down')
    )
    columns: dict[str, Any] = {
        'velocity_x_mps': if_known(east),
        'velocity_y_mps': if_known(north),
        'velocity_z_mps': if_known(-down),
        'angular_z_radps': if_known(-at_rows(turning, turning['right'], MOST_TURN_RATE)),
    }
    if motion.is_on_wheels:
        pitch = at_rows(attitude, attitude['pitch'], np.pi / 2)
        forward = east * at_rows(attitude, np.sin(attitude['heading']), 1.0)
        forward += north * at_rows(attitude, np.cos(attitude['heading']), 1.0)
        # East and north do not show which way it faces, so the slope is along the way it goes.
        columns['slope_rad'] = if_known(np.where(forward < -REVERSING, -pitch, pitch))
    if flying:
        columns['flying'] = held(flying, flying['flying'], time) > 0
    return columns


def _against_counter(profile: Profile, amps: Floats, counter: Floats) -> Notice | None:
    known = np.flatnonzero(np.isfinite(counter))
    if len(known) < 2 or not counter[known].any():
        return None
    first, last = known[[0, -1]]
    loads = amps[first:last] if profile.rows == 'start' else amps[first + 1 : last + 1]
    drawn = float(loads @ np.diff(profile.time_s[first : last + 1])) / 3.6
    counted = counter[last] - counter[first]
    if abs(drawn - counted) <= COUNTER_TOLERANCE * abs(counted) + COUNTER_SLACK:
        return None
    text = f"its current adds up to {drawn:.0f} mAh, but the log's own counter to {counted:.0f} mAh"
    fix = 'readings may be missing or too far apart, or the counter was reset'
    return Notice('counter_disagrees', '', text, fix)


def _against_flight(profile: Profile, amps: Floats, motion: LoggedMotion) -> Notice | None:
    """Notice a current that charges, or an input with no sensor on it, which reads about zero."""
    if (gained := -amps @ profile.spans() / 3.6) > COUNTER_SLACK:
        fix = "unless it was charging, check the direction and the offset of the current's sensor"
        return Notice('charges_in_flight', '', f'says that the battery gains {gained:.0f} mAh', fix)
    if motion.is_on_wheels or profile.flying is None:
        return None
    spans = profile.spans() * profile.flying
    if spans.sum() < LEAST_FLIGHT or (mean := amps @ spans / spans.sum()) >= LEAST_AMPS:
        return None
    text = f'draws {mean:.2f} A on average while flying or armed, which is too little to fly on'
    fix = 'check its current sensor, and that this battery drives the motors'
    return Notice('too_little_to_fly', '', text, fix)


def _never_lands(motion: LoggedMotion) -> bool:
    return bool(not motion.is_on_wheels and motion.flying and motion.flying['flying'][-1])


def _within(values: Floats, low: float, high: float) -> Floats:
    return unless((values < low) | (values > high), values)

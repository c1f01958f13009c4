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
from sim_power.logs.flight.counter import COUNTER_SLACK, by_counter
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
from sim_power.logs.options import LogOptions
from sim_power.logs.profile import MOTION, WORLD_AXES, Floats, Profile
from sim_power.logs.runs import LoggedRun, joined, known_current, runs_of_one_charge
from sim_power.logs.voltage_signs import sign_by_voltage

MOST_ROWS = 500_000
# Two of the formats have no checksum, so only its size can give a damaged number away.
MOST_AMPS, MOST_VOLTS, MOST_SPEED, MOST_TURN_RATE = 5000.0, 2000.0, 500.0, 100.0
REVERSING = 0.1  # m/s backwards; less may be noise
MOST_LISTED = 12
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
    options: LogOptions | None = None,
) -> Profile:
    """Read the battery that the log numbers `instance`, or the only one that measures current.

    One that measures only its voltage is the second choice.
    """
    log = LogFile(path, progress)
    with np.errstate(all='ignore'):  # damaged bytes make any number, infinities included
        batteries = READERS[Path(path).suffix.lower()](log)
        instance = _choose(log, batteries, instance, needs_current)
        source = f'{path} (battery {instance})' if len(batteries) > 1 else str(path)
        return _to_profile(log, source, batteries[instance], rows, options or LogOptions())


def _to_profile(
    log: LogFile, source: str, battery: LoggedBattery, rows: str, options: LogOptions
) -> Profile:
    motion = battery.motion
    notices = Notices(notice.within(source) for notice in motion.notices)
    readings = _sound_rows(source, battery.readings, notices)
    parts = _one_charge(source, battery, readings, options, notices) if readings else []
    if sum(len(run) - 1 for _, run in parts) < 1:
        raise InputError(
            f"{source}: no time passes between its battery's readings; give a longer log, from "
            'firmware that logs their time'
        )
    each = [run.columns | _motion_columns(motion, readings, at, run.time) for at, run in parts]
    columns = {name: np.concatenate([part[name] for part in each]) for name in each[0]}
    amps, volts, celsius, flying = map(columns.pop, ('amps', 'volts', 'celsius', 'flying'))
    moves: dict[str, Any] = {name: if_known(columns[name]) for name in MOTION if name in columns}
    profile = Profile(
        time_s=joined([run.time for _, run in parts]),
        current_a=if_known(-amps),
        voltage_v=if_known(volts),
        temperature_c=if_sensed(_within(celsius, COLDEST, HOTTEST)),
        flying=None if np.isnan(flying).all() else flying > 0,
        rows=rows,
        source=source,
        notices=notices,
        axes=WORLD_AXES,
        **moves,
    )
    _check_current(profile, motion, options)
    ends = parts[0][0].start == 0, parts[-1][0].stop == len(readings)
    _check_ends(log, profile, motion, ends, options.gaps)
    check_profile(profile, options, are_rows_known=True)  # a reading holds until the next
    return profile


def _one_charge(
    source: str, battery: LoggedBattery, readings: Readings, options: LogOptions, notices: Notices
) -> list[tuple[slice, Readings]]:
    """Return each run that is to be read: its place in `readings`, and the rows to use."""
    motion, has_current = battery.motion, battery.measures_current
    places, found = runs(readings, motion.restarts), []
    for place in places:
        run = readings.where(place)
        flying = during(motion.flying, readings, place, motion.restarts)
        is_active = np.full(len(run), not motion.flying)
        if flying:
            is_active = held(flying, flying['flying'], run.time) > 0
        amps = unless((np.abs(run['amps']) > MOST_AMPS) | (not has_current), run['amps'])
        volts = _within(run['volts'], 1e-3, MOST_VOLTS)
        found.append(LoggedRun(run.time, amps, volts, is_active & has_current))
    cause, parts = 'its clock or its counter starts again, as at a reboot', []
    is_motion_costed = options.runs_motion and not options.runs_load
    for index in runs_of_one_charge(source, found, cause, options.run, notices.add):
        run, logged = readings.where(places[index]), found[index]
        run = run.having(
            amps=known_current(source, logged, options.gaps),
            volts=logged.volts,
            celsius=run['celsius'],
            mah=unless(np.isnan(logged.amps), run['mah']),
            needs_motion=(logged.is_active & is_motion_costed).astype(float),
        )
        run = run.where(np.diff(run.time, append=np.inf) > 0)  # two links may deliver one message
        if has_current:
            run = by_counter(source, run, notices.add)
        if run:
            parts.append((places[index], run))
    return parts


def _choose(
    log: LogFile, batteries: dict[int, LoggedBattery], instance: int | None, needs_current: bool
) -> int:
    usable = sorted(number for number, battery in batteries.items() if battery.measures_current)
    if not usable or (instance is not None and not needs_current):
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
    if log.is_damaged or log.is_cut_off:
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


def _sound_rows(source: str, readings: Readings, notices: Notices) -> Readings:
    if len(readings) > MOST_ROWS:
        raise InputError(
            f'{source}: holds more than the limit of {MOST_ROWS:,} readings of a battery; '
            'record each flight in a log of its own'
        )
    readings = readings.where(np.isfinite(readings.time))
    if (wrong := misplaced(readings.time)).any():
        text = f'{wrong.sum()} readings have a time that is out of place and are left out'
        notices.add(Notice('times_out_of_place', source, text))
        readings = readings.where(~wrong)
    return readings


def _motion_columns(
    motion: LoggedMotion, readings: Readings, run: slice, time: Floats
) -> dict[str, Floats]:
    velocity, turning, attitude, flying = (
        during(series, readings, run, motion.restarts)
        for series in (motion.velocity, motion.turning, motion.attitude, motion.flying)
    )

    def at_rows(series: Readings, values: Floats, most: float) -> Floats:
        return sampled(series, _within(values, -most, most), time)

    east, north, down = (
        at_rows(velocity, velocity[name], MOST_SPEED) for name in ('east', 'north', 'down')
    )
    columns = {
        'velocity_x_mps': east,
        'velocity_y_mps': north,
        'velocity_z_mps': -down,
        'angular_z_radps': -at_rows(turning, turning['right'], MOST_TURN_RATE),
        'flying': held(flying, flying['flying'], time) if flying else np.full(len(time), np.nan),
    }
    if motion.is_on_wheels:
        pitch = at_rows(attitude, attitude['pitch'], np.pi / 2)
        forward = east * at_rows(attitude, np.sin(attitude['heading']), 1.0)
        forward += north * at_rows(attitude, np.cos(attitude['heading']), 1.0)
        # East and north do not show which way it faces, so the slope is along the way it goes.
        columns['slope_rad'] = np.where(forward < -REVERSING, -pitch, pitch)
    return columns


def _check_current(profile: Profile, motion: LoggedMotion, options: LogOptions) -> None:
    """Mend a sensor that is fitted backwards. An input with no sensor on it reads about zero."""
    if profile.current_a is None:
        return
    spans, volts = profile.spans(), profile.voltage_v
    gained = profile.current_a @ spans / 3.6
    aloft = spans * (profile.flying is not None and not motion.is_on_wheels and profile.flying)
    if (
        aloft.sum() >= LEAST_FLIGHT
        and (mean := abs(profile.current_a) @ aloft / aloft.sum()) < LEAST_AMPS
    ):
        problem = f'draws {mean:.2f} A while it flies, which is too little to fly on'
    elif gained <= 0.0 or mend_sign(profile) or gained <= COUNTER_SLACK:
        return
    elif volts is None or sign_by_voltage(profile.time_s, profile.current_a, volts) <= 0:
        problem = f'says that the battery gains {gained:.0f} mAh, which its voltage does not show'
    else:
        return
    if options.runs_load:
        raise InputError(
            f"{profile.source}: {problem}; check the current's sensor, and that this battery "
            f'drives the motors, or to cost its motion, give {caller.option("drive", "motion")}'
        )
    profile.current_a = None


def _check_ends(
    log: LogFile, profile: Profile, motion: LoggedMotion, ends: tuple[bool, bool], gaps: str | None
) -> None:
    """Refuse a file that has lost the start or the end of a flight. Many are cut after landing."""
    if profile.flying is not None and not motion.is_on_wheels:
        is_under_way = profile.flying
    else:
        loads = (profile.current_a, profile.velocity_x_mps, profile.time_s)
        load = np.abs(np.nan_to_num(next(each for each in loads if each is not None)))
        is_under_way = load > load.mean() / 2.0
    lost = {'start': log.lacks_start and ends[0], 'end': log.is_cut_off and ends[1]}
    for (name, is_lost), row in zip(lost.items(), (0, -1), strict=True):
        if is_lost and is_under_way[row] and gaps != 'off':
            raise InputError(
                f'{profile.source}: has lost its {name}, while the vehicle is under way; copy it '
                f'again, or if nothing was drawn beyond it, give {caller.option("gaps", "off")}'
            )
    if log.is_damaged or log.is_cut_off:
        text = 'is damaged' if log.is_damaged else 'is cut off'
        text += ', and what can be read is taken to be the whole run'
        profile.notices.add(Notice('log_damaged', profile.source, text))
    elif ends[1] and is_under_way is profile.flying and is_under_way[-1]:
        text = f'ends after {profile.duration_s:.0f} s, before the vehicle lands or disarms'
        profile.notices.add(Notice('ends_in_flight', profile.source, text))


def _within(values: Floats, low: float, high: float) -> Floats:
    return unless((values < low) | (values > high), values)

"""A profile from a flight log's batteries, whatever its format."""

from __future__ import annotations

from typing import Any

import numpy as np

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.logs.flight import timeline
from sim_power.logs.flight.doubts import doubts
from sim_power.logs.flight.log_file import LogFile
from sim_power.logs.flight.series import Battery, Motion, Series, unless
from sim_power.logs.plausibility import is_reversed, note_doubts
from sim_power.logs.profile import WORLD_AXES, Floats, Profile

MOST_ROWS = 500_000
# Two of the formats have no checksum, so only its size can give a damaged number away.
MOST_AMPS, MOST_VOLTS, MOST_SPEED, MOST_TURN_RATE = 5000.0, 2000.0, 500.0, 100.0
REVERSING = 0.1  # m/s backwards; less may be noise
MOST_LISTED = 12


def to_profile(
    log: LogFile,
    batteries: dict[int, Battery],
    rows: str,
    instance: int | None,
    needs_current: bool,
) -> Profile:
    instance = _choose(log, batteries, instance, needs_current)
    has_current = batteries[instance].measures_current
    source = f'{log.path} (battery {instance})' if len(batteries) > 1 else str(log.path)
    motion, notices = batteries[instance].motion, Notices()
    readings = _sound_rows(source, batteries[instance].readings, has_current, notices)
    chosen = _main_run(readings, motion, has_current, notices)
    run = readings.where(chosen)
    run = run.where(np.diff(run.time, append=np.inf) > 0)  # two links may deliver one message
    if len(run) < 2:
        raise InputError(
            f"{source}: no time passes between its battery's readings; give a longer log, from "
            'firmware that logs their time'
        )
    time, inflow = run.time - run.time[0], -run['amps']
    volts, mah = _within(run['volts'], 1e-3, MOST_VOLTS), run['mah']
    if _drawn(run) < 0 and is_reversed(time, inflow, volts):
        inflow, mah = -inflow, -mah
        text = (
            "the current's sign is reversed, as the voltage falls when it says charging; it is "
            'read as discharging, as from a sensor that is fitted backwards'
        )
        notices.add(Notice('sign_reversed', '', text))
    celsius = _within(run['celsius'], COLDEST, HOTTEST)
    profile = Profile(
        time_s=time,
        current_a=inflow if has_current else None,
        voltage_v=_if_known(volts),
        temperature_c=celsius if np.nan_to_num(celsius).any() else None,  # no sensor may be zero
        rows=rows,
        source=source,
        axes=WORLD_AXES,
        **_motion_columns(motion, readings, chosen, run.time),
    )
    notices += motion.notices
    if has_current:
        notices += doubts(profile, mah, motion.is_on_wheels)
    if not log.is_cut_off and chosen.stop == len(readings) and _never_lands(motion):
        # A cut between two messages leaves no other trace.
        text = 'ends before the vehicle lands or disarms, so it may be cut off'
        notices.add(Notice('ends_in_flight', '', text))
    profile.notices += log.notices() + [note.within(source) for note in notices]
    note_doubts(profile)
    return profile


def _choose(
    log: LogFile, batteries: dict[int, Battery], instance: int | None, needs_current: bool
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


def _describe(number: int, battery: Battery) -> str:
    readings, facts = battery.readings, []
    if (volts := readings['volts'][readings['volts'] > 0]).size:
        facts.append(f'{np.median(volts):.1f} V')
    if battery.measures_current:
        facts.append(f'{_drawn(readings):.0f} mAh')
    if battery.motion.vehicle:
        facts.insert(0, battery.motion.vehicle)
    return f'{caller.option("instance", number)} ({", ".join(facts)})'


def _drawn(readings: Series) -> float:
    """Return the mAh drawn."""
    return float(np.nansum(readings['amps'][:-1] * np.diff(readings.time).clip(min=0.0))) / 3.6


def _sound_rows(source: str, readings: Series, has_current: bool, notices: Notices) -> Series:
    if len(readings) > MOST_ROWS:
        raise InputError(
            f'{source}: holds more than the limit of {MOST_ROWS:,} readings of a battery; '
            'record each flight in a log of its own'
        )
    readings = readings.where(np.isfinite(readings.time))
    if (stray := timeline.strays(readings.time)).any():
        text = f'{stray.sum()} readings have a time that is out of place and are left out'
        notices.add(Notice('times_out_of_place', '', text))
        readings = readings.where(~stray)
    if has_current and (unknown := ~(np.abs(readings['amps']) <= MOST_AMPS)).any():
        text = f'{unknown.sum()} of {len(readings)} readings have no current and are left out'
        notices.add(Notice('rows_without_current', '', text))
        readings = readings.where(~unknown)
    return readings


def _main_run(readings: Series, motion: Motion, has_current: bool, notices: Notices) -> slice:
    """Return the rows between reboots that draw most. A battery may be changed at each."""
    runs = timeline.runs(readings, motion.restarts)
    if has_current:
        sizes, most, unit = [abs(_drawn(readings.where(run))) for run in runs], 'draws most', 'mAh'
    else:
        sizes, most, unit = [float(np.ptp(readings.time[run])) for run in runs], 'is longest', 's'
    chosen = int(np.argmax(sizes))
    if len(runs) > 1:
        text = (
            f'its clock starts again, as at a reboot, so it holds {len(runs)} runs; only run '
            f'{chosen + 1} is read, which {most}: {sizes[chosen]:.0f} of {sum(sizes):.0f} {unit}'
        )
        notices.add(Notice('several_boots', '', text))
    return runs[chosen]


def _motion_columns(motion: Motion, readings: Series, run: slice, time: Floats) -> dict[str, Any]:
    velocity, turning, attitude, flying = (
        timeline.during(series, readings, run, motion.restarts)
        for series in (motion.velocity, motion.turning, motion.attitude, motion.flying)
    )

    def at_rows(series: Series, values: Floats, most: float) -> Floats:
        return timeline.sampled(series, _within(values, -most, most), time)

    east, north, down = (
        at_rows(velocity, velocity[name], MOST_SPEED) for name in ('east', 'north', 'down')
    )
    columns: dict[str, Any] = {
        'velocity_x_mps': _if_known(east),
        'velocity_y_mps': _if_known(north),
        'velocity_z_mps': _if_known(-down),
        'angular_z_radps': _if_known(-at_rows(turning, turning['right'], MOST_TURN_RATE)),
    }
    if motion.is_on_wheels:
        pitch = at_rows(attitude, attitude['pitch'], np.pi / 2)
        forward = east * at_rows(attitude, np.sin(attitude['heading']), 1.0)
        forward += north * at_rows(attitude, np.cos(attitude['heading']), 1.0)
        # East and north do not show which way it faces, so the slope is along the way it goes.
        columns['slope_rad'] = _if_known(np.where(forward < -REVERSING, -pitch, pitch))
    if flying:
        columns['flying'] = timeline.held(flying, flying['flying'], time) > 0
    return columns


def _never_lands(motion: Motion) -> bool:
    return bool(not motion.is_on_wheels and motion.flying and motion.flying['flying'][-1])


def _within(values: Floats, low: float, high: float) -> Floats:
    return unless((values < low) | (values > high), values)


def _if_known(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values

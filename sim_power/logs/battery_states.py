"""A measured log from the BatteryState messages of a bag."""

from __future__ import annotations

import math
from array import array
from pathlib import Path

import numpy as np

from sim_power.errors import InputError, quoted
from sim_power.logs.bag import Bag, open_bag
from sim_power.logs.bag_resets import check_one_run
from sim_power.logs.plausibility import is_reversed, note_doubts
from sim_power.logs.profile import Floats, Profile
from sim_power.messages import stamp_of

BATTERY_STATE = 'sensor_msgs/msg/BatteryState'


def read_battery_states(path: str | Path, rows: str, topic: str | None) -> Profile:
    values = array('d')
    with open_bag(path) as bag:
        topic = _choose(bag, topic)
        check_one_run(bag)
        for _, recorded, state in bag.messages([(topic, BATTERY_STATE)]):
            stamp = stamp_of(state) or math.nan
            values.extend((stamp, recorded / 1e9, state.current, state.voltage, state.temperature))
    source, warnings = f'{path} ({topic})', [f'{path}: {text}' for text in bag.warnings]
    table = np.frombuffer(values).reshape(-1, 5)
    measured = np.isfinite(table[:, 2])
    if measured.sum() < 2:
        raise InputError(
            f'{source}: fewer than two messages have a current, which is NaN where a robot does '
            'not measure it; log it with a current sensor'
        )
    if not measured.all():
        warnings.append(f'{source}: {(~measured).sum()} messages have no current and are left out')
    stamps, recorded, amps, volts, celsius = table[measured].T
    time = _times(stamps, recorded)
    if is_reversed(time, amps, volts):
        # Gazebo's battery and many drivers do this, and a bag cannot be edited like a sheet.
        amps = -amps
        warnings.append(
            f"{source}: the current's sign is reversed, as the voltage falls when it says "
            'charging; it is read as positive while discharging'
        )
    has_temperature = np.nan_to_num(celsius).any()  # a driver with no sensor may leave it at zero
    profile = Profile(
        time_s=time,
        current_a=amps,
        voltage_v=None if np.isnan(volts).all() else volts,
        temperature_c=celsius if has_temperature else None,
        rows=rows,
        source=source,
        warnings=warnings,
    )
    if not profile.duration_s:
        raise InputError(f'{source}: no time passes in it; record while the clock runs')
    note_doubts(profile)
    return profile


def _times(stamps: Floats, recorded: Floats) -> Floats:
    """Go by the stamps, unless the driver leaves them unset or frozen."""
    stamps = stamps.copy()
    if np.isnan(stamps[0]) and stamps[1] < 60.0:
        stamps[0] = 0.0  # simulated time starts at a true zero
    usable = not np.isnan(stamps).any() and stamps[0] != stamps[-1]
    time: Floats = stamps - stamps[0] if usable else recorded - recorded[0]
    return time


def _choose(bag: Bag, topic: str | None) -> str:
    topics = bag.topics_of(BATTERY_STATE)
    if not topics:
        raise InputError(f'{bag.source}: holds no BatteryState messages; record battery_state')
    if topic and (name := '/' + topic.lstrip('/')) in topics:
        return name
    if not topic and len(topics) == 1:
        return topics[0]
    problem = f'has no BatteryState on {quoted(topic)}' if topic else 'has several batteries'
    raise InputError(f'{bag.source}: {problem}; choose one of {", ".join(topics)} with --topic')

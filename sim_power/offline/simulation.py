"""Running a battery over a profile."""

from __future__ import annotations

import dataclasses
import math
from array import array
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from sim_power.errors import InputError
from sim_power.offline.profile import Floats, Profile
from sim_power.settings.battery import BatterySettings
from sim_power.settings.battery_model import make_battery
from sim_power.settings.fields import UNSET


@dataclass
class Result:
    """The state at each row that was reached, then at the cut-off if there was one."""

    time_s: Floats
    voltage_v: Floats
    current_a: Floats
    percentage: Floats
    temperature_c: Floats
    summary: dict[str, Any]


def run_profile(
    settings: BatterySettings, profile: Profile, *, drive: str = 'auto', past_cutoff: bool = False
) -> Result:
    """Run a pack over a profile.

    `drive` is 'auto' (power_w, else the NAME_w columns, else current_a), 'current', or 'power'
    (the power columns, else measured voltage times current). `past_cutoff` lifts the pack's
    limits and goes on to the last row, so that the result has exactly the profile's rows.
    """
    count = len(profile.time_s)
    watts = profile.power_w
    if watts is None and profile.loads_w:
        watts = np.sum(list(profile.loads_w.values()), axis=0)
    if watts is None and drive == 'power':
        if profile.voltage_v is None or profile.current_a is None:
            raise InputError(f'{profile.source}: has no power; add voltage_v or power_w')
        watts = -profile.voltage_v * profile.current_a
    amps = np.zeros(count)
    if watts is None or drive == 'current':
        if profile.current_a is None:
            raise InputError(f'{profile.source}: has no current; add current_a')
        watts, amps = amps, -profile.current_a
    if past_cutoff:
        settings = dataclasses.replace(
            settings,
            cutoff_voltage=0.0,
            max_discharge_current=UNSET,
            min_temperature=UNSET,
            max_temperature=UNSET,
        )
    battery = make_battery(settings)
    heat = repeat(math.nan) if profile.temperature_c is None else profile.temperature_c.tolist()
    states = array('d')
    starts = profile.rows == 'start'
    columns = (profile.time_s.tolist(), profile.spans().tolist(), watts.tolist(), amps.tolist())
    for time, span, w, a, celsius in zip(*columns, heat, strict=False):
        if celsius == celsius:
            battery.set_temperature(celsius)
        if starts:
            battery.advance(0.0, w, a)
            states.extend(
                (time, battery.voltage, battery.current, battery.percentage, battery.temperature)
            )
        passed = span if battery.cutoff and past_cutoff else 0.0
        if not battery.cutoff:
            passed = battery.advance(span, w, a)
        stops = battery.cutoff and not past_cutoff
        if stops:
            time += passed if starts else passed - span
        if stops or not starts:
            states.extend(
                (time, battery.voltage, battery.current, battery.percentage, battery.temperature)
            )
        if stops:
            break
    time_s, volts, current, percentage, temperature = np.frombuffer(states).reshape(-1, 5).T
    summary = {
        'ended_by': (not past_cutoff and battery.cutoff) or 'profile',
        'duration_s': float(time_s[-1] - time_s[0]),
        'energy_wh': (battery.books.pack + battery.books.charger) / 3600.0,
        'final_percentage': battery.percentage,
        'min_voltage_v': float(volts.min()),
    }
    if profile.voltage_v is not None:
        rows = len(volts) - (summary['ended_by'] != 'profile')
        error = volts[:rows] - profile.voltage_v[:rows]
        summary['voltage_rmse_v'] = float(np.sqrt(np.nanmean(error**2)))
    return Result(time_s, volts, current, percentage, temperature, summary)

"""Gazebo's LinearBatteryPlugin, and the systems that draw from it."""

from __future__ import annotations

from typing import Any

from sim_power.battery.cutoffs import BROWNOUT
from sim_power.battery.settings import BatterySettings
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import SettingError
from sim_power.core.rounding import rounded
from sim_power.importers.draft import Draft
from sim_power.importers.tags import Tags
from sim_power.system.bus import PowerBus

FULL = 'open_circuit_voltage_constant_coef'
SLOPE = 'open_circuit_voltage_linear_coef'
# Without fix_issue_225, each step takes the charge of the last 100 steps off the percentage.
OVERCOUNT = 100
LONGEST_RUN = 1e9  # seconds

_BY_TOPIC = "publish a Bool on the consumer's ~/enable instead"
_REASONS = {
    'battery_name': 'the node and its topics have names of their own',
    'link_name': 'the battery needs no link',
    'soc_threshold': 'Gazebo does not read it either',
    'start_on_motion': 'Gazebo no longer reads it',
    'power_draining_topic': _BY_TOPIC,
    'stop_power_draining_topic': _BY_TOPIC,
    'recharge_by_topic': 'add a dock_detector, or publish power/charger_present',
    'invert_current_sign': 'current is always negative while discharging, as ROS defines it',
}


def linear_battery(tags: Tags, classic: bool) -> list[Draft]:
    """Return the battery, and a consumer for its own power_load."""
    battery = Draft('battery', 'battery', tags, 'LinearBatteryPlugin')
    carry_pack(battery, classic)
    _carry_charger(battery)
    return finish_pack(battery, classic)


def carry_pack(battery: Draft, classic: bool) -> None:
    """Carry the charge, the voltage and the resistance, which the plugin's offshoots share."""
    tags = battery.tags
    battery.carry('capacity', 'initial_charge')
    battery.require('capacity', 'capacity', "the pack's capacity in Ah")
    battery.limit_start('initial_charge', 'capacity')
    if tags.text(FULL):
        tags.explain({'voltage': 'only the first reading; the voltage follows from the charge'})
        battery.carry(constant_coef=FULL)
    else:
        battery.carry(constant_coef='voltage')
        battery.require('constant_coef', FULL, 'the voltage when full')
        battery.assumes(f'{FULL} is missing, which Gazebo takes for 0 V: voltage is used.')
    carry_slope(battery, SLOPE)
    battery.carry('resistance')
    if (tau := tags.number('smooth_current_tau', 0.0)) > 0.0:
        battery.set('smooth_current_tau', tau)
    elif not classic:
        battery.default('smooth_current_tau', 1.0)


def finish_pack(battery: Draft, classic: bool) -> list[Draft]:
    """Say what is left out, and return the battery with a consumer for its own power_load."""
    tags = battery.tags
    tags.explain(_REASONS)
    if not (classic or tags.switch('start_draining')):
        battery.differs('It drains from the start; Gazebo waited for the robot to move.')
    return [battery, *_own_load(battery)]


def carry_slope(battery: Draft, tag: str) -> None:
    """Carry the change of voltage from full to empty, which must leave some."""
    slope, full = battery.tags.number(tag, 0.0), battery.values['constant_coef']
    if slope > 0.0:
        problem = 'makes the voltage rise as the pack drains'
    elif full + slope <= 0.0:
        problem = f'takes the voltage from {full:g} V to zero at {1 + full / slope:.0%} charge'
    else:
        battery.set('linear_coef', slope, tag=tag)
        return
    raise InputError(
        f'{battery.tags.place(tag)}: {tag}: {slope:g} V {problem}; write the empty voltage minus '
        f'the full voltage, such as {-full / 4:.2g} for a lithium-ion pack'
    )


def _carry_charger(battery: Draft) -> None:
    tags = battery.tags
    enabled = tags.switch('enable_recharge')
    if enabled and tags.text('charging_time'):
        hours = tags.number('charging_time', above=0, unit='h')
        amps = rounded(battery.values['capacity'] / hours, 6)
        battery.set('charge_current', amps, f'The capacity in {hours:g} h.', 'charging_time')
        battery.differs(
            'On a dock it charges to 100% and the charger carries the loads; Gazebo stopped at '
            '90% and took the loads off the charging current.'
        )
    elif enabled:
        battery.assumes('charging_time is missing, so it charges at 1C.')
    else:
        tags.explain({'charging_time': 'enable_recharge is not true'})
        # A negative load charges Gazebo's battery whatever enable_recharge says.
        if enabled is False and tags.number('power_load', 0.0) >= 0.0:
            battery.set('allow_charging', False, 'Remove this to charge on a dock.')


def _own_load(battery: Draft) -> list[Draft]:
    load = Draft('constant_consumer', 'load', battery.tags, 'its power_load', battery=battery)
    load.carry('power_load')
    return [load] if load.figures else []


def system_load(tags: Tags, name: str, origin: str) -> Draft:
    """Return the steady load that another system, such as a thruster, puts on a battery."""
    load = Draft('constant_consumer', name, tags, origin)
    tags.explain({child.name: 'not about the battery' for child in tags.element.children})
    load.carry('power_load')
    return load


def compare_run_times(battery: Draft, watts: float) -> None:
    """Say how long the pack lasts as written, and how long it lasted without fix_issue_225."""
    if battery.tags.switch('fix_issue_225'):
        battery.differs('The percentage is 0 to 1; with fix_issue_225 it was 0 to 100.')
        return
    values = battery.values
    capacity, slope = values['capacity'], values['linear_coef']
    start = values.get('initial_charge', capacity) / capacity
    if watts <= 0.0 or start <= 0.0:
        text = (
            f'Without fix_issue_225, Gazebo drained the percentage about {OVERCOUNT} times too '
            'fast. The capacity is kept as written.'
        )
        battery.notices.add(Notice('gazebo_drained_too_fast', '', text))
        return
    # Gazebo's voltage followed the true charge, so it fell by a hundredth of its span.
    as_run = {
        'capacity': capacity / OVERCOUNT,
        'initial_percentage': start,
        'constant_coef': values['constant_coef'] + slope * (1.0 - start) * (1.0 - 1 / OVERCOUNT),
        'linear_coef': slope / OVERCOUNT,
    }
    written, in_gazebo = (_pack(battery, values | own) for own in ({}, as_run))
    lasted = in_gazebo.time_remaining(watts)
    scale = written.time_remaining(watts) / lasted if lasted else OVERCOUNT
    text = (
        f'Run time at {watts:g} W: {_run_time(written, watts)} as written, but '
        f'{_run_time(in_gazebo, watts)} as Gazebo really ran it, because fix_issue_225 is off. '
        'The run time as written is kept'
    )
    fix = f"for Gazebo's, add time_scale: {scale:.1f}."
    battery.notices.add(Notice('gazebo_drained_too_fast', '', text, fix))


def _pack(battery: Draft, values: dict[str, Any]) -> PowerBus:
    try:
        return PowerBus(BatterySettings.from_values(values))
    except SettingError as error:
        raise InputError(f'{battery.tags.place()}: {error}') from None


def _run_time(bus: PowerBus, watts: float) -> str:
    seconds, pack = bus.advance(LONGEST_RUN, watts), bus.battery
    words = f'{seconds:.0f} s' if seconds >= 100 else f'{seconds:.3g} s'
    if not pack.cutoff:
        words = f'over {words}'
    asides = []
    if seconds >= 3600:
        asides.append(f'{seconds / 3600:.3g} h')
    if pack.cutoff == BROWNOUT:
        asides.append('to a brown-out')
    return f'{words} ({", ".join(asides)})' if asides else words

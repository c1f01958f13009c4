"""A battery's message on /diagnostics. `battery_view.py` reads it for `top`.

Readers take every key that ends in ' (W)' for a consumer's, so no other may end so.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from sim_power.battery.gauge import gauge
from sim_power.battery.settings import mode_of
from sim_power.ros.conversions import header
from sim_power.system.part import SystemPart
from sim_power.system.switches import Switch

SEVERITY = {'OK': DiagnosticStatus.OK, 'LOW': DiagnosticStatus.WARN}

Values = dict[str, Any]  # words and numbers


def diagnostics(
    part: SystemPart, wiring: dict[str, str], packs: Mapping[str, str], percentage: float
) -> DiagnosticArray:
    """`packs` has the state topics of a bank's packs, by name."""
    bus, name = part.bus, part.host.full_name
    battery, totals = bus.battery, bus.battery.energy_totals
    level = battery.level(percentage)
    values: Values = {
        'status': battery.status,
        'health': battery.health,
        'docked': str(battery.docked),
        **wiring,
        'percentage': percentage,
        'voltage (V)': battery.voltage,
        'current (A)': battery.current,
        'temperature (C)': battery.temperature,
        'time remaining (s)': part.time_remaining.seconds,
        'metered (Wh)': totals.demand / 3600.0,
        'from pack (Wh)': totals.pack / 3600.0,
        'from charger (Wh)': totals.charger / 3600.0,
        'unserved (Wh)': totals.unserved / 3600.0,
        'turned away (Wh)': totals.turned_away / 3600.0,
    }
    if battery.spec.floor or totals.floor:
        values['from floor (Wh)'] = totals.floor / 3600.0
    if battery.cutoff:
        is_carried = battery.dock_carries(sum(bus.watts.values()))
        values['loads'] = 'on the dock' if is_carried else 'unserved'
    _add_devices(values, part)
    if packs:
        _add_packs(values, part, packs)
    status = DiagnosticStatus(
        level=SEVERITY.get(level, DiagnosticStatus.ERROR),
        name=name,
        message=f'{level}, cut off: {battery.cutoff}' if battery.cutoff else level,
        hardware_id=part.settings.serial_number or name,
        values=[
            _word(key, value)
            if isinstance(value, str)
            else KeyValue(key=key, value=f'{value:.10g}')
            for key, value in values.items()
        ],
    )
    return DiagnosticArray(header=header(bus.time), status=[status])


@functools.lru_cache(maxsize=4096)
def _word(key: str, value: str) -> KeyValue:
    """Words seldom change, so their messages are built once."""
    return KeyValue(key=key, value=value)


def _add_devices(values: Values, part: SystemPart) -> None:
    bus, ledger = part.bus, part.ledger
    for name, watts in bus.watts.items():
        switch, wh = bus.switches.get(name), bus.joules[name] / 3600.0
        has_stopped = ledger.covered_until(name) < bus.time
        if switch and switch.rule.is_source:
            values[f'source {name} state'] = 'stopped' if has_stopped else _source_state(switch)
            values[f'source {name} (W given)'] = 0.0 - watts
            values[f'source {name} (Wh given)'] = 0.0 - wh
            if switch.fuel < math.inf:
                values[f'source {name} (Wh of fuel)'] = switch.fuel / 3600.0
            continue
        values[f'{name} (W)'], values[f'{name} (Wh)'] = watts, wh
        if has_stopped or (switch and not switch.is_on):
            values[f'consumer {name} state'] = 'stopped' if has_stopped else 'shed'


def _source_state(switch: Switch) -> str:
    return 'on' if switch.is_on else 'off' if switch.fuel else 'out of fuel'


def _add_packs(values: Values, part: SystemPart, topics: Mapping[str, str]) -> None:
    bus, namespace = part.bus, part.host.full_name.rpartition('/')[0]
    for name, mode in mode_of(part.settings).packs.items():
        pack = bus.battery.packs[name]
        own = {
            'topic': topics.get(name, ''),
            'percentage': gauge(pack, mode.settings, f'{namespace}/{name}', bus.time, part.period),
            'voltage (V)': pack.voltage,
            'current (A)': pack.current,
            'present': str(pack.spec.present),
            'cutoff': pack.cutoff or '',
        }
        values |= {f'pack {name} {key}': value for key, value in own.items()}

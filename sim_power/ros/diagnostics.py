"""The messages on /diagnostics: a battery's, and that of another node with faults.

Readers take every key that ends in ' (W)' for a consumer's, so no other may end so.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from sim_power.core.errors import printable
from sim_power.core.notices import Notice
from sim_power.ros.conversions import header
from sim_power.system.part import SystemPart
from sim_power.system.snapshot import Snapshot, snapshot

SEVERITY = {'OK': DiagnosticStatus.OK, 'LOW': DiagnosticStatus.WARN}

Values = dict[str, Any]  # words and numbers


def diagnostics(
    part: SystemPart,
    wiring: dict[str, str],
    packs: Mapping[str, str],
    percentage: float,
    faults: list[Notice],
) -> DiagnosticArray:
    """`packs` has the state topics of a bank's packs, by name."""
    bus, name = part.bus, part.host.full_name
    battery, totals, now = bus.battery, bus.battery.energy_totals, snapshot(bus)
    level = battery.level(percentage)
    values: Values = {
        'status': battery.status,
        'health': battery.health,
        'docked': str(now.docked),
        **wiring,
        'percentage': percentage,
        'voltage (V)': now.voltage_v,
        'current (A)': now.current_a,
        'temperature (C)': now.temperature_c,
        'time remaining (s)': part.time_remaining.seconds,
        'metered (Wh)': totals.demand / 3600.0,
        'from pack (Wh)': totals.pack / 3600.0,
        'from charger (Wh)': totals.charger / 3600.0,
        'unserved (Wh)': totals.unserved / 3600.0,
        'turned away (Wh)': totals.turned_away / 3600.0,
    }
    if battery.spec.floor or totals.floor:
        values['from floor (Wh)'] = totals.floor / 3600.0
    if now.cutoff:
        values['loads'] = 'unserved' if part.is_unserved else 'on the dock'
    _add_devices(values, part, now)
    for pack, shown in part.pack_gauges().items():
        own = {
            'topic': packs.get(pack, ''),
            'percentage': shown,
            'voltage (V)': now.packs[pack].voltage_v,
            'current (A)': now.packs[pack].current_a,
            'present': str(now.packs[pack].present),
            'cutoff': now.packs[pack].cutoff or '',
        }
        values |= {f'pack {pack} {key}': value for key, value in own.items()}
    status = DiagnosticStatus(
        level=SEVERITY.get(level, DiagnosticStatus.ERROR),
        name=name,
        message=f'{level}, cut off: {now.cutoff}' if now.cutoff else level,
        hardware_id=part.settings.serial_number or name,
        values=[
            _word(key, value)
            if isinstance(value, str)
            else KeyValue(key=key, value=f'{value:.10g}')
            for key, value in values.items()
        ],
    )
    return _with_faults(status, bus.time, faults)


def node_diagnostics(name: str, time: float, faults: list[Notice]) -> DiagnosticArray:
    return _with_faults(DiagnosticStatus(name=name, message='OK', hardware_id=name), time, faults)


def _with_faults(status: Any, time: float, faults: list[Notice]) -> DiagnosticArray:
    if faults:
        lines = [f'{printable(fault)} [{fault.code}]' for fault in faults]
        own = '' if status.message == 'OK' else f'{status.message}, '
        status.level, status.message = DiagnosticStatus.ERROR, f'{own}fault: {lines[0]}'
        status.values += [KeyValue(key=f'fault {n}', value=v) for n, v in enumerate(lines, 1)]
    return DiagnosticArray(header=header(time), status=[status])


@functools.lru_cache(maxsize=4096)
def _word(key: str, value: str) -> KeyValue:
    """Words seldom change, so their messages are built once."""
    return KeyValue(key=key, value=value)


def _add_devices(values: Values, part: SystemPart, now: Snapshot) -> None:
    bus, states = part.bus, part.device_states()
    for name, watts in now.loads_w.items():
        values[f'{name} (W)'], values[f'{name} (Wh)'] = watts, bus.joules[name] / 3600.0
        if name in states:
            values[f'consumer {name} state'] = states[name]
    for name, watts in now.sources_w.items():
        values[f'source {name} state'] = states[name]
        values[f'source {name} (W given)'] = watts
        values[f'source {name} (Wh given)'] = 0.0 - bus.joules[name] / 3600.0
        if (fuel := bus.switches[name].fuel) < math.inf:
            values[f'source {name} (Wh of fuel)'] = fuel / 3600.0

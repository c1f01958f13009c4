"""ArduPilot's DataFlash log. Fields are those of its LogStructure.h files, old and new."""

from __future__ import annotations

import math
import mmap
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim_power.logs.flight.log_file import LogFile
from sim_power.logs.flight.series import (
    NOTHING,
    Collector,
    LoggedBattery,
    LoggedMotion,
    Readings,
    lacks_velocity,
    merged,
    unless,
)
from sim_power.logs.libraries import needing
from sim_power.logs.profile import Switches

HEADER = b'\xa3\x95'
DEFINITION = HEADER + b'\x80.{86}' + HEADER  # a FMT message, and the start of the next
BATTERIES = {'BAT': 0, 'BAT2': 1, 'CURR': 0, 'CUR2': 1}  # the instance, if no column
FILTERS = ('XKF', 'NKF', 'EKF')  # EKF3, EKF2 and EKF1
THINNED = {
    **{f'{name}1': ('VN', 'VE', 'VD') for name in FILTERS},
    **{f'{name}4': ('SS', 'PI') for name in FILTERS},
    'GPS': ('Status', 'Spd', 'GCrs', 'VZ'),
    'IMU': ('GyrZ',),
    'ATT': ('Pitch', 'Yaw'),
}
FIELDS = {
    **dict.fromkeys(BATTERIES, ('Curr', 'Volt', 'Temp', 'CurrTot', 'H')),
    **THINNED,
    'STAT': ('isFlying',),
    'ARM': ('ArmState',),
    'EV': ('Id',),
}
READ = {*FIELDS, 'FMT', 'MSG', 'PARM'}
CLOCKS = {'TimeUS': 1e-6, 'TimeMS': 1e-3}
GPS_CLOCKS = {'TimeUS': 1e-6, 'T': 1e-3}  # its TimeMS is the time of the week
INSTANCES = ('Inst', 'Instance', 'C', 'I')
ARMED, DISARMED, LANDED, NOT_LANDED = 10, 11, 18, 28  # LogEvent
FIX_3D = 3
BOAT, BALANCE_BOT = 2, 3  # a rover's FRAME_CLASS
FIRMWARE = re.compile(r'(?:Ardu|APM:)(Copter|Rover) [Vv]')


def read_dataflash(log: LogFile) -> dict[int, LoggedBattery]:
    with needing('pymavlink', log.path):
        from pymavlink.DFReader import DFReader_binary
    messages, firmware, frame, time = Collector(log.path), '', 0.0, 0.0
    start = log.first(DEFINITION, 'an ArduPilot log (DataFlash)')
    with log.reading():
        for offset, message in _messages(log, DFReader_binary, start):
            name = message.fmt.name
            if name in FIELDS:
                time = _collect(messages, offset, message, time)
            elif name == 'MSG' and (found := FIRMWARE.search(getattr(message, 'Message', ''))):
                firmware = found[1]
            elif name == 'PARM' and getattr(message, 'Name', '') == 'FRAME_CLASS':
                frame = _number(message, 'Value')
    imu, attitude = messages.series('IMU'), messages.series('ATT')
    motion = LoggedMotion(
        velocity=_velocity(messages),
        turning=imu.having(right=imu['GyrZ']),
        attitude=attitude.having(
            pitch=np.radians(attitude['Pitch']), heading=np.radians(attitude['Yaw'])
        ),
        flying=_flying(messages, firmware == 'Copter'),
        is_on_wheels=firmware == 'Rover' and frame not in (BOAT, BALANCE_BOT),
    )
    return {
        instance: LoggedBattery(_battery(messages.series(name, instance)), motion)
        for name in reversed(BATTERIES)
        for instance in messages.instances(name)
    }


def _battery(status: Readings) -> Readings:
    unhealthy = status['H'] == 0  # a monitor that has stopped answering repeats its last values
    return status.having(
        amps=unless(unhealthy, status['Curr']),
        volts=unless(unhealthy, status['Volt']),
        celsius=unless(status['Temp'] == 0, status['Temp']),
        mah=status['CurrTot'],
    )


def _velocity(messages: Collector) -> Readings:
    """Take the newest filter that knows the horizontal velocity, or else the first GPS."""
    gps = messages.series('GPS')
    speed, course = unless(gps['Status'] < FIX_3D, gps['Spd']), np.radians(gps['GCrs'])
    choices = [_estimate(messages, name) for name in FILTERS]
    choices.append(
        gps.having(
            north=speed * np.cos(course),
            east=speed * np.sin(course),
            # A receiver that gives no vertical speed leaves it at zero.
            down=unless(np.isnan(speed) | (not gps['VZ'].any()), gps['VZ']),
        )
    )
    for name in ('north', 'down'):
        for choice in choices:
            if np.isfinite(choice[name]).any():
                return choice
    return NOTHING


def _estimate(messages: Collector, name: str) -> Readings:
    """Follow a filter's primary core."""
    cores, parts = messages.instances(f'{name}1'), []
    for core in cores:
        state, status = messages.series(f'{name}1', core), messages.series(f'{name}4', core)
        adrift, no_climb = lacks_velocity(status.latest('SS', state))
        velocity = state.having(
            north=unless(adrift, state['VN']),
            east=unless(adrift, state['VE']),
            down=unless(no_climb, state['VD']),
        )
        primary = status.latest('PI', state)
        parts.append(velocity.where(np.where(np.isin(primary, cores), primary, cores[0]) == core))
    return merged(parts, 'north', 'east', 'down')


def _flying(messages: Collector, is_copter: bool) -> Readings:
    plane, arming, events = (messages.series(name) for name in ('STAT', 'ARM', 'EV'))
    if np.isfinite(plane['isFlying']).any():
        return plane.having(flying=plane['isFlying'])
    events = events.where(np.isin(events['Id'], (ARMED, DISARMED, LANDED, NOT_LANDED)))
    event = events['Id']
    if events and (is_copter or (event >= LANDED).any()):
        return _changes(events, before=event == LANDED, after=event == NOT_LANDED)
    if np.isfinite(arming['ArmState']).any():
        return _changes(arming, before=arming['ArmState'] == 0, after=arming['ArmState'] != 0)
    return _changes(events, before=event == DISARMED, after=event == ARMED)


def _changes(events: Readings, before: Switches, after: Switches) -> Readings:
    """Only changes are logged, so the first also tells how the log began."""
    return merged(
        [events.having(flying=before.astype(float)), events.having(flying=after.astype(float))],
        'flying',
    )


def _messages(log: LogFile, base: Any, end: int) -> Iterator[tuple[int, Any]]:
    """Yield the offset of each message that we read, and the message, if another follows it.

    Damage that starts inside a message leaves its header sound, and shows only in the next.
    """
    # pymavlink's index takes more memory than the log, and ends at the first unknown header.
    skipped = ('init_arrays', 'init_arrays_fast', 'init_clock', '_add_msg')
    reader = type('Unindexed', (base,), dict.fromkeys(skipped, lambda *_, **__: None))(log.path)
    with reader.filehandle, reader.data_map as data:
        while end < log.size:
            if log.reach(end):
                data.madvise(mmap.MADV_DONTNEED)  # or the whole file stays in memory
            header = data[end : end + 3]
            kind = reader.formats.get(header[-1]) if header[:-1] == HEADER else None
            after = end + kind.len if kind and kind.name not in READ else end
            if after > end and data[after : after + 2] == HEADER:
                end = after  # decoding it would take five times as long
                continue
            reader.offset = end
            if (message := reader.recv_msg()) is None:
                break
            start, after = reader.offset - message.fmt.len, reader.offset
            is_whole = start < after and HEADER.startswith(data[after : after + 2])
            log.is_damaged |= start > end or not is_whole
            end = after if is_whole else start + 1
            if is_whole and len(message.fmt.columns) == len(message.fmt.format):
                yield start, message
            elif message.fmt.name in FIELDS:
                log.is_damaged = True
    log.is_cut_off = end < log.size


def _collect(messages: Collector, offset: int, message: Any, previous: float) -> float:
    """Add a message's row, and return the latest time."""
    kind = message.fmt
    name, columns = kind.name, kind.colhash
    clocks = GPS_CLOCKS if name == 'GPS' else CLOCKS
    if clock := next((column for column in clocks if column in columns), None):
        time = previous = _number(message, clock) * clocks[clock]
    else:  # old events follow the message before; a battery needs a time of its own
        time = math.nan if name in BATTERIES else previous
    numbered = (each for each in INSTANCES if each in columns and kind.format[columns[each]] == 'B')
    instance = next(numbered, None)
    key = name, getattr(message, instance) if instance else BATTERIES.get(name, 0)
    if (name not in THINNED or messages.is_due(key, time)) and (name != 'IMU' or not key[1]):
        row = [_number(message, column) for column in FIELDS[name]]
        messages.add(key, FIELDS[name], (offset, time, *row))
    return previous


def _number(message: Any, column: str) -> float:
    value = getattr(message, column, None)
    if isinstance(value, int) and message.fmt.name == 'CURR' and column in ('Volt', 'Curr'):
        return value * 0.01  # whole numbers are centivolts and centiamperes
    return value if isinstance(value, int | float) else math.nan

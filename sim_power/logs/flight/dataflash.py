"""ArduPilot's DataFlash log. Fields are those of its LogStructure.h files, old and new."""

from __future__ import annotations

import io
import math
import re
import struct
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from sim_power.logs.flight.log_file import Framing, LogFile
from sim_power.logs.flight.series import (
    NOTHING,
    Battery,
    Collector,
    Motion,
    Series,
    merged,
    unless,
)
from sim_power.logs.libraries import needing
from sim_power.logs.profile import Switches

HEADER = re.compile(rb'\xa3\x95.', re.DOTALL)
FMT, FMT_BODY = 0x80, struct.Struct('<BB4s16s64s')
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
CLOCKS = {'TimeUS': 1e-6, 'TimeMS': 1e-3}
GPS_CLOCKS = {'TimeUS': 1e-6, 'T': 1e-3}  # its TimeMS is the time of the week
INSTANCES = ('Inst', 'Instance', 'C', 'I')
ARMED, DISARMED, LANDED, NOT_LANDED = 10, 11, 18, 28  # LogEvent
HORIZONTAL_VELOCITY, VERTICAL_VELOCITY, HELD_IN_PLACE = 2, 4, 128  # nav_filter_status
FIX_3D = 3
BOAT, BALANCE_BOT = 2, 3  # a rover's FRAME_CLASS
FIRMWARE = re.compile(rb'(?:Ardu|APM:)(Copter|Rover) [Vv]')


def read_dataflash(log: LogFile) -> dict[int, Battery]:
    with needing('pymavlink', log.path):
        from pymavlink.DFReader import DFFormat
    reader = _Reader(log, DFFormat)
    messages = reader.read()
    imu, attitude = messages.series('IMU'), messages.series('ATT')
    motion = Motion(
        velocity=_velocity(messages),
        turning=imu.having(right=imu['GyrZ']),
        attitude=attitude.having(
            pitch=np.radians(attitude['Pitch']), heading=np.radians(attitude['Yaw'])
        ),
        flying=_flying(messages, reader.firmware == b'Copter'),
        is_on_wheels=reader.firmware == b'Rover' and reader.frame not in (BOAT, BALANCE_BOT),
    )
    return {
        instance: Battery(_battery(messages.series(name, instance)), motion)
        for name in reversed(BATTERIES)
        for instance in messages.instances(name)
    }


def _battery(status: Series) -> Series:
    unhealthy = status['H'] == 0  # a monitor that has stopped answering repeats its last values
    return status.having(
        amps=unless(unhealthy, status['Curr']),
        volts=unless(unhealthy, status['Volt']),
        celsius=unless(status['Temp'] == 0, status['Temp']),
        mah=status['CurrTot'],
    )


def _velocity(messages: Collector) -> Series:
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


def _estimate(messages: Collector, name: str) -> Series:
    """Follow a filter's primary core."""
    cores, parts = messages.instances(f'{name}1'), []
    for core in cores:
        state, status = messages.series(f'{name}1', core), messages.series(f'{name}4', core)
        flags = status.latest('SS', state)
        bits = np.nan_to_num(flags, nan=HORIZONTAL_VELOCITY | VERTICAL_VELOCITY).astype(int)
        adrift = bits & (HORIZONTAL_VELOCITY | HELD_IN_PLACE) != HORIZONTAL_VELOCITY
        velocity = state.having(
            north=unless(adrift, state['VN']),
            east=unless(adrift, state['VE']),
            down=unless(bits & VERTICAL_VELOCITY == 0, state['VD']),
        )
        primary = status.latest('PI', state)
        parts.append(velocity.where(np.where(np.isin(primary, cores), primary, cores[0]) == core))
    return merged(parts, 'north', 'east', 'down')


def _flying(messages: Collector, is_copter: bool) -> Series:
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


def _changes(events: Series, before: Switches, after: Switches) -> Series:
    """Only changes are logged, so the first also tells how the log began."""
    return merged(
        [events.having(flying=before.astype(float)), events.having(flying=after.astype(float))],
        'flying',
    )


class _Layout:
    """Where a kind of message has its time, its instance and the fields that we read."""

    def __init__(self, definition: Any) -> None:
        self.name: str = definition.name
        self.unpack = struct.Struct(definition.msg_struct).unpack_from
        numbers = {
            column: (index, definition.msg_mults[index] or 1.0)
            for column, index in definition.colhash.items()
            if definition.msg_types[index] in (int, float)
        }
        if self.name == 'CURR':  # whole numbers are centivolts and centiamperes
            for column in {'Volt', 'Curr'} & numbers.keys():
                if definition.msg_types[index := numbers[column][0]] is int:
                    numbers[column] = index, 0.01
        units = GPS_CLOCKS if self.name == 'GPS' else CLOCKS
        clocks = [(numbers[column][0], unit) for column, unit in units.items() if column in numbers]
        self.clock = clocks[0] if clocks else None
        counts = [numbers[name][0] for name in INSTANCES if name in numbers]
        self.instance = next((i for i in counts if definition.msg_fmts[i] == 'B'), None)
        self.fields = [numbers.get(column) for column in FIELDS[self.name]]


class _Reader:
    def __init__(self, log: LogFile, df_format: Any) -> None:
        self.firmware = b''
        self.frame = 0.0
        self._log, self._df_format = log, df_format
        self._messages = Collector(log.path)
        self._sizes = {FMT: 3 + FMT_BODY.size}
        self._names: dict[int, str] = {}
        self._layouts: dict[int, _Layout] = {}
        self._time = 0.0

    def read(self) -> Collector:
        framing = Framing('an ArduPilot log (DataFlash)', HEADER, 3, self._size)
        for offset, message in self._log.messages(framing):
            kind = message[2]
            if kind in self._layouts:
                self._decode(self._layouts[kind], offset, message)
            elif kind == FMT:
                self._define(message)
            elif self._names[kind] == 'MSG' and (found := FIRMWARE.search(message)):
                self.firmware = found[1]
            elif self._names[kind] == 'PARM' and (at := message.find(b'FRAME_CLASS\0')) in (3, 11):
                (self.frame,) = struct.unpack('<f', message[at + 16 : at + 20].ljust(4, b'\0'))
        if not self._names:
            raise self._log.not_a_log(framing)
        return self._messages

    def _size(self, data: bytes, at: int) -> int:
        return self._sizes.get(data[at + 2], 0)

    def _define(self, message: bytes) -> None:
        kind, size, *texts = FMT_BODY.unpack(message[3:])
        name, types, columns = (text.partition(b'\0')[0].decode('latin-1') for text in texts)
        if kind == FMT or size < 3:
            return
        self._sizes[kind], self._names[kind] = size, name
        self._layouts.pop(kind, None)
        if name not in FIELDS:
            return
        try:
            with redirect_stdout(io.StringIO()):
                definition = self._df_format(kind, name, size, types, columns)
            is_sound = struct.calcsize(definition.msg_struct) == size - 3
            is_sound = is_sound and len(definition.columns) == len(types)
        except Exception:  # pymavlink raises nothing narrower for a letter that is no type
            is_sound = False
        if is_sound:
            self._layouts[kind] = _Layout(definition)
        else:
            self._log.lost_bytes += len(message)

    def _decode(self, layout: _Layout, offset: int, message: bytes) -> None:
        name, values = layout.name, layout.unpack(message, 3)
        if layout.clock:
            time = self._time = values[layout.clock[0]] * layout.clock[1]
        else:  # old events follow the message before; a battery needs a time of its own
            time = math.nan if name in BATTERIES else self._time
        key = name, BATTERIES.get(name, 0) if layout.instance is None else values[layout.instance]
        if name in THINNED and not self._messages.is_due(key, time):
            return
        if name != 'IMU' or not key[1]:
            row = [values[field[0]] * field[1] if field else math.nan for field in layout.fields]
            self._messages.add(key, FIELDS[name], (offset, time, *row))

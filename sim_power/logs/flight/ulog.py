"""PX4's ULog. Fields and their unknown values are those of PX4-Autopilot's msg folder."""

from __future__ import annotations

import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim_power.core.errors import InputError
from sim_power.logs.flight.log_file import Framing, LogFile
from sim_power.logs.flight.series import Battery, Collector, Motion, Series, unless
from sim_power.logs.libraries import needing

MAGIC = b'ULog\x01\x125'
FILE_HEADER = MAGIC + bytes(9)
# A size of two bytes, a letter for the kind of message, and how that kind goes on.
HEADER = re.compile(
    rb'..(?:D|[LC][0-7]|[IP].[a-z]|[MQ]..[a-z]|F\w)|[^\0-\3]\0(?:A...\w|B)|\x02\0[OR]|\x08\0S',
    re.DOTALL,
)
DATA, FORMAT, SUBSCRIPTION, FLAGS = b'DFAB'
TOPICS = {
    'battery_status': ('current_a', 'voltage_v', 'temperature', 'discharged_mah', 'connected'),
    'vehicle_local_position': ('vx', 'vy', 'vz', 'v_xy_valid', 'v_z_valid'),
    'vehicle_angular_velocity': ('xyz[2]',),
    'vehicle_attitude': ('q[0]', 'q[1]', 'q[2]', 'q[3]', 'yawspeed'),
    'vehicle_land_detected': ('landed',),
    'actuator_armed': ('armed',),
    'vehicle_status': ('arming_state', 'system_type'),
}
THINNED = ('vehicle_local_position', 'vehicle_angular_velocity', 'vehicle_attitude')
BATCH = 2000  # messages that pyulog decodes at a time
LONGEST = 4096  # bytes; the topics above have a few hundred at most
ARMED, GROUND_ROVER = 2, 10


def read_ulog(log: LogFile) -> dict[int, Battery]:
    with needing('pyulog', log.path):
        from pyulog import ULog
    topics = _Reader(log, ULog).read()
    motion = _motion(topics)
    return {
        instance: Battery(_battery(topics.series('battery_status', instance)), motion)
        for instance in topics.instances('battery_status')
    }


def _battery(status: Series) -> Series:
    absent = status['connected'] == 0
    return status.having(
        amps=unless(absent | (status['current_a'] == -1), status['current_a']),
        volts=unless(absent, status['voltage_v']),
        celsius=status['temperature'],
        mah=unless(absent | (status['discharged_mah'] == -1), status['discharged_mah']),
    )


def _motion(topics: Collector) -> Motion:
    position, attitude = topics.series('vehicle_local_position'), topics.series('vehicle_attitude')
    rates, status = topics.series('vehicle_angular_velocity'), topics.series('vehicle_status')
    w, x, y, z = (attitude[f'q[{i}]'] for i in range(4))
    return Motion(
        velocity=position.having(
            north=unless(position['v_xy_valid'] == 0, position['vx']),
            east=unless(position['v_xy_valid'] == 0, position['vy']),
            down=unless(position['v_z_valid'] == 0, position['vz']),
        ),
        # Older versions log the rates with the attitude.
        turning=rates.having(right=rates['xyz[2]']) or attitude.having(right=attitude['yawspeed']),
        attitude=attitude.having(
            pitch=np.arcsin(2 * (w * y - x * z)),
            heading=np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
        ),
        flying=(
            _flying(topics.series('vehicle_land_detected'), 'landed', 0)
            or _flying(topics.series('actuator_armed'), 'armed', 1)
            or _flying(status, 'arming_state', ARMED)
        ),
        is_on_wheels=bool((status['system_type'] == GROUND_ROVER).sum() > len(status) / 2),
    )


def _flying(topic: Series, name: str, value: int) -> Series:
    return topic.having(flying=1.0 * (topic[name] == value)).where(~np.isnan(topic[name]))


@dataclass
class _Subscription:
    key: tuple[str, int]
    definitions: bytes  # the start of a log that has this topic alone
    messages: dict[int, bytes] = field(default_factory=dict)  # by offset, until they are decoded


class _Reader:
    """Hands pyulog each topic's sound messages, a batch at a time, as small logs of their own."""

    def __init__(self, log: LogFile, ulog: Any) -> None:
        self._log, self._ulog = log, ulog
        self._topics = Collector(log.path)
        self._formats: dict[str, bytes] = {}
        self._subscriptions: dict[bytes, _Subscription] = {}
        self._sizes: dict[bytes, int] = {}  # by subscription; 0 until its first message

    def read(self) -> Collector:
        framing = Framing('a PX4 log (ULog)', HEADER, 7, self._size, MAGIC, len(FILE_HEADER))
        for offset, message in self._log.messages(framing):
            kind = message[2]
            if kind == DATA:
                self._sizes[message[3:5]] = len(message)
                if subscription := self._subscriptions.get(message[3:5]):
                    subscription.messages[offset] = message
                    if len(subscription.messages) == BATCH:
                        self._decode(subscription)
            elif kind == FORMAT:
                self._define(message)
            elif kind == SUBSCRIPTION:
                self._subscribe(message)
            elif kind == FLAGS and offset == len(FILE_HEADER):
                self._check_flags(message)
        for subscription in self._subscriptions.values():
            self._decode(subscription)
        return self._topics

    def _size(self, data: bytes, at: int) -> int:
        size = 3 + data[at] + 256 * data[at + 1]
        if data[at + 2] == DATA and self._sizes.get(data[at + 3 : at + 5]) not in (size, 0):
            return 0
        return size

    def _check_flags(self, message: bytes) -> None:
        # Of the incompatible flags only the lowest is defined: it announces an appended crash dump.
        if int.from_bytes(message[11:19], 'little') > 1:
            raise InputError(
                f'{self._log.path}: is damaged, or in a newer form of ULog; export battery_status '
                'with ulog2csv, and give that file'
            )

    def _define(self, message: bytes) -> None:
        name = message[3:].partition(b':')[0].decode(errors='replace')
        if name not in TOPICS:
            return
        try:
            fields = self._ulog.MessageFormat(message[3:], None).fields
            size = sum(self._ulog.get_field_size(kind) * max(count, 1) for kind, count, _ in fields)
        except (LookupError, ValueError):
            fields, size = [], 0
        if ('uint64_t', 0, 'timestamp') in fields and size <= LONGEST:
            self._formats[name] = message

    def _subscribe(self, message: bytes) -> None:
        instance, number, name = message[3], message[4:6], message[6:].decode(errors='replace')
        if earlier := self._subscriptions.pop(number, None):
            self._decode(earlier)
        self._sizes[number] = 0
        if name in self._formats:
            definitions = FILE_HEADER + self._formats[name] + message
            self._subscriptions[number] = _Subscription((name, instance), definitions)
        elif name in TOPICS:
            self._log.lost_bytes += len(message)

    def _decode(self, subscription: _Subscription) -> None:
        key, messages = subscription.key, subscription.messages
        subscription.messages = {}
        batch = b''.join(messages.values())
        with redirect_stdout(io.StringIO()):
            try:
                decoded = self._ulog(io.BytesIO(subscription.definitions + batch)).data_list
            except (LookupError, TypeError, ValueError):  # only some versions catch these
                decoded = []
        if not decoded or len(decoded[0].data['timestamp']) != len(messages):
            self._log.lost_bytes += len(batch)
            return
        data, names = decoded[0].data, TOPICS[key[0]]
        columns = [data.get(name, np.full(len(messages), np.nan)) for name in names]
        for row in np.column_stack((list(messages), data['timestamp'] / 1e6, *columns)).tolist():
            if key[0] not in THINNED or self._topics.is_due(key, row[1]):
                self._topics.add(key, names, row)

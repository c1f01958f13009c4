"""PX4's ULog. Fields and their unknown values are those of PX4-Autopilot's msg folder."""

from __future__ import annotations

import os
from io import BufferedReader
from typing import Any

import numpy as np

from sim_power.logs.flight.log_file import LogFile
from sim_power.logs.flight.series import (
    SKEW,
    Collector,
    LoggedBattery,
    LoggedMotion,
    Readings,
    out_of_order,
    unless,
)
from sim_power.logs.libraries import needing

MAGIC = b'ULog\x01\x125'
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
LONGEST = 10_000  # bytes; pyulog takes a longer message of an unknown kind for damage
REPORTED = 256  # reads, between looks at the progress
BOOT = 1e8  # s; longer than any one boot
ARMED, GROUND_ROVER = 2, 10


def read_ulog(log: LogFile) -> dict[int, LoggedBattery]:
    with needing('pyulog', log.path):
        from pyulog import ULog
    log.first(b'^' + MAGIC, 'a PX4 log (ULog)')
    topics, boots = Collector(log.path), 0
    newer = '; if it is in a newer form of ULog, export battery_status with ulog2csv'
    with log.reading(newer), open(log.path, 'rb') as file:
        while file.tell() < log.size and not log.is_cut_off:  # logs may have been joined
            stream = _Stream(log, file)
            part = ULog(stream, list(TOPICS))
            log.is_damaged |= part.file_corruption
            log.is_cut_off = not stream.is_at_an_end
            boots += 1 + max((_collect(topics, each, boots) for each in part.data_list), default=0)
    motion = _motion(topics)
    return {
        instance: LoggedBattery(_battery(topics.series('battery_status', instance)), motion)
        for instance in topics.instances('battery_status')
    }


def _battery(status: Readings) -> Readings:
    absent = status['connected'] == 0
    return status.having(
        amps=unless(absent | (status['current_a'] == -1), status['current_a']),
        volts=unless(absent, status['voltage_v']),
        celsius=status['temperature'],
        mah=unless(absent | (status['discharged_mah'] == -1), status['discharged_mah']),
    )


def _motion(topics: Collector) -> LoggedMotion:
    position, attitude = topics.series('vehicle_local_position'), topics.series('vehicle_attitude')
    rates, status = topics.series('vehicle_angular_velocity'), topics.series('vehicle_status')
    w, x, y, z = (attitude[f'q[{i}]'] for i in range(4))
    return LoggedMotion(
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


def _flying(topic: Readings, name: str, value: int) -> Readings:
    return topic.having(flying=1.0 * (topic[name] == value)).where(~np.isnan(topic[name]))


def _collect(topics: Collector, topic: Any, boots: int) -> int:
    """Add a topic's rows, and return how often its clock starts again.

    pyulog keeps no offsets, so the boot and the time in it order the rows of different topics.
    """
    key, names = (topic.name, topic.multi_id), TOPICS[topic.name]
    time = topic.data['timestamp'] / 1e6
    wrong = out_of_order(time)
    sound = np.flatnonzero(~wrong | wrong.all())
    restarts = np.cumsum(np.diff(time[sound], prepend=0.0) < -SKEW)
    order = np.interp(np.arange(len(time)), sound, (boots + restarts) * BOOT + time[sound])
    columns = (topic.data.get(name, np.full(len(time), np.nan)) for name in names)
    for row in zip(order, time, *columns, strict=True):
        if topic.name not in THINNED or topics.is_due(key, row[1]):
            topics.add(key, names, row)
    return int(restarts[-1])


class _Stream:
    """The file as pyulog reads it, which does not say how far it got, or why it stopped."""

    def __init__(self, log: LogFile, file: BufferedReader) -> None:
        self._log, self._file, self.tell, self.seek = log, file, file.tell, file.seek
        self._count = 0
        self.is_at_an_end = False  # whether the last read found the log's end for a next header

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self._count += 1
        if not self._count % REPORTED:
            self._log.reach(self.tell())
        if data == MAGIC[:3] and self._file.peek(4).startswith(MAGIC[3:]):  # another log starts
            self.seek(-size, os.SEEK_CUR)
            self.is_at_an_end = True
            return b''
        self.is_at_an_end = not data and size == 3 and self.tell() == self._log.size
        if len(data) == size:
            return data
        # After damage pyulog steps back by the size that it asked for, so it would never get on,
        # and it gives up the rest of a log at the first false size that runs past the end.
        self.seek(size - len(data), os.SEEK_CUR)
        return data.ljust(size, b'\0') if size > LONGEST else data

    def close(self) -> None:
        """Leave the file open, for a log that follows."""

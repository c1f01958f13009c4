"""A ground station's record of MAVLink messages. Fields are those of MAVLink's common.xml."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from sim_power.core.notices import Notice, Notices
from sim_power.logs.checks import has_current
from sim_power.logs.flight.log_file import LogFile
from sim_power.logs.flight.series import (
    MOTION_STEP,
    NOTHING,
    SKEW,
    Collector,
    LoggedBattery,
    LoggedMotion,
    Readings,
    lacks_velocity,
    unless,
)
from sim_power.logs.libraries import needing
from sim_power.logs.profile import Floats

# Microseconds since 1970 in eight bytes, then the first bytes of a MAVLink 2 or 1 packet.
HEADER = re.compile(rb'\0[\0-\x0f].{6}(?:\xfd.[\0\x01]|\xfe..)', re.DOTALL)
STAMP_BYTES, HEADER_BYTES, MAVLINK_1 = 8, 18, 0xFE
FIELDS = {
    'HEARTBEAT': ('type', 'autopilot', 'base_mode'),
    'SYS_STATUS': ('current_battery', 'voltage_battery'),
    'BATTERY2': ('current_battery', 'voltage'),
    'BATTERY_STATUS': ('current_battery', 'millivolts', 'temperature', 'current_consumed'),
    'GLOBAL_POSITION_INT': ('time_boot_ms', 'vx', 'vy', 'vz', 'lat', 'alt'),
    'ATTITUDE': ('time_boot_ms', 'pitch', 'yaw', 'yawspeed'),
    'SYSTEM_TIME': ('time_boot_ms',),
    'EXTENDED_SYS_STATE': ('landed_state',),
    'EKF_STATUS_REPORT': ('flags',),
    'ESTIMATOR_STATUS': ('flags',),
}
STAMPED = ('GLOBAL_POSITION_INT', 'ATTITUDE', 'SYSTEM_TIME')
INT16_MAX, UINT16_MAX = 32767, 65535
WRAP = 65.535  # V, the most that SYS_STATUS can say
NO_AUTOPILOT, PX4 = 8, 12  # MAV_AUTOPILOT
NOT_VEHICLES = (5, 6, 18, 26, 27)  # MAV_TYPE: tracker, ground station, computer, gimbal, ADS-B
GROUND_ROVER = 10
AUTOPILOT_COMPONENT = 1
ARMED, ON_GROUND = 128, 1
PER_VEHICLE = 1000  # where there are several, battery 1 of system 2 is instance 2001
CLIMBING = 0.3  # m/s; less may be noise


def read_telemetry(log: LogFile) -> dict[int, LoggedBattery]:
    with needing('pymavlink', log.path):
        from pymavlink.dialects.v20 import ardupilotmega
        from pymavlink.mavutil import mavlogfile
    with log.reading(), closing(mavlogfile(log.path)) as reader:
        messages, senders = _read(log, _messages(log, reader, ardupilotmega))
    vehicles: dict[int, dict[int, LoggedBattery]] = {}
    for system, component in sorted(senders, key=lambda pair: pair[1] != AUTOPILOT_COMPONENT):
        sender = _Sender(messages, system, component)
        if system not in vehicles and sender.is_autopilot() and (found := sender.batteries()):
            vehicles[system] = found
    per_vehicle = PER_VEHICLE if len(vehicles) > 1 else 0
    return {
        system * per_vehicle + number: battery
        for system, batteries in vehicles.items()
        for number, battery in batteries.items()
    }


def _messages(log: LogFile, reader: Any, dialect: Any) -> Iterator[tuple[int, Any]]:
    """Yield the offset of each message that we read, and the message."""
    # The dialect that pymavlink would choose is a global, which other code may have set.
    reader.mav, reader.first_byte = dialect.MAVLink(None), False
    reader.mav.robust_parsing = True
    wanted = {getattr(dialect, f'MAVLINK_MSG_ID_{name}') for name in FIELDS}
    at = end = log.first(HEADER.pattern, 'a MAVLink telemetry log')
    while at < log.size:
        log.reach(at)
        reader.f.seek(at)
        if size := _size_to_skip(reader.f.read(HEADER_BYTES), wanted):
            start, at = at, at + size
        else:
            reader.f.seek(at)
            message, at = reader.recv_msg(), reader.f.tell()
            if message is None or message.get_type() == 'BAD_DATA':
                continue
            start = at - len(message.get_msgbuf()) - STAMP_BYTES
            if message.get_type() in FIELDS:
                yield start, message
        log.is_damaged |= start != end
        end = at
    log.is_cut_off = end != log.size


def _size_to_skip(header: bytes, wanted: set[int]) -> int:
    """Return the size of a record that we do not read, or else 0.

    pymavlink would decode it, which takes most of the time, and call another dialect's damaged.
    """
    if len(header) < HEADER_BYTES or not HEADER.match(header):
        return 0
    if header[8] == MAVLINK_1:
        return 0 if header[13] in wanted else STAMP_BYTES + 8 + header[9]
    size = STAMP_BYTES + 12 + header[9] + (13 if header[10] else 0)  # with a signature, or none
    return 0 if int.from_bytes(header[15:], 'little') in wanted else size


def _read(log: LogFile, found: Iterator[tuple[int, Any]]) -> tuple[Collector, set[tuple[int, int]]]:
    """Return the messages with the times of their arrival, and the components that sent them."""
    messages, senders = Collector(log.path), set()
    stamps: dict[tuple[str, int], int] = {}
    for offset, message in found:
        name = message.get_type()
        sender = message.get_srcSystem(), message.get_srcComponent()
        senders.add(sender)
        key = name, _source(*sender)
        if name == 'BATTERY_STATUS':
            key = name, _source(*sender, message.id)
            # A pack of over 65.534 V is spread over the first cells, so the sum holds for it too.
            cells = (*message.voltages, *message.voltages_ext)
            message.millivolts = sum(cell for cell in cells if cell != UINT16_MAX)
        elif name in STAMPED:
            if key in stamps and 0 <= message.time_boot_ms - stamps[key] < 1000 * MOTION_STEP:
                continue
            stamps[key] = message.time_boot_ms
        values = [getattr(message, field) for field in FIELDS[name]]
        messages.add(key, FIELDS[name], (offset, message._timestamp, *values))
    return messages, senders


def _source(system: int, component: int, battery: int = 0) -> int:
    return system << 16 | component << 8 | battery


class _VehicleClock:
    """A vehicle's own time for its battery's messages, which have only that of their arrival.

    The two differ when a radio delivers in bursts, and when a simulation runs fast or slow.
    """

    def __init__(self, stamped: Sequence[Readings]) -> None:
        # One kind of message sets the clock: another may carry a sample's time, or none.
        stamps = max(NOTHING, *stamped, key=lambda s: np.count_nonzero(np.diff(s['time_boot_ms'])))
        boot = stamps['time_boot_ms'] / 1000
        waited, step = np.diff(stamps.time), np.diff(boot)
        # A vehicle that has been up for less time than it was silent has rebooted too.
        is_reboot = (step < -SKEW) | ((boot[1:] < waited) & (step < waited - SKEW))
        starts = np.flatnonzero(is_reboot) + 1
        self.restarts: list[float] = stamps.offset[starts].tolist()
        self._stamps, self._starts = stamps, starts
        self._boot = np.concatenate([np.maximum.accumulate(run) for run in np.split(boot, starts)])

    def placed(self, series: Readings) -> Readings:
        """Return a series on this clock, less the rows that could be either side of a reboot."""
        if not self._stamps or not series:
            return series
        arrivals, boot = self._stamps.time, self._boot
        following = self._stamps.offset.searchsorted(series.offset, 'right')
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(boot) - 1)
        since = series.time - arrivals[before]
        share = np.nan_to_num(since / (arrivals[after] - arrivals[before])).clip(0.0, 1.0)
        time = boot[before] + np.where(before == after, since, share * (boot[after] - boot[before]))
        is_sure = ~np.isin(following, self._starts)
        return Readings(series.offset, time, series.columns).where(is_sure)


class _Sender:
    """The messages of one component, on its own clock."""

    def __init__(self, messages: Collector, system: int, component: int) -> None:
        self._messages, self._system, self._component = messages, system, component
        self._source = _source(system, component)
        self._clock = _VehicleClock([messages.series(name, self._source) for name in STAMPED])
        self._heartbeats = self._series('HEARTBEAT')

    def _series(self, name: str, battery: int = 0) -> Readings:
        return self._clock.placed(self._messages.series(name, self._source + battery))

    def is_autopilot(self) -> bool:
        beats = self._heartbeats
        if not beats:
            return self._component == AUTOPILOT_COMPONENT
        return bool(
            ((beats['autopilot'] != NO_AUTOPILOT) & ~np.isin(beats['type'], NOT_VEHICLES)).any()
        )

    def batteries(self) -> dict[int, LoggedBattery]:
        found = {
            number: self._readings(status, 'millivolts')
            for source in self._messages.instances('BATTERY_STATUS')
            if 0 <= (number := source - self._source) < 256
            and (status := self._series('BATTERY_STATUS', number))
        }
        first = self._readings(self._series('SYS_STATUS'), 'voltage_battery')
        if 0 in found and (found[0]['volts'] > WRAP).any():
            first.columns['volts'] = np.full(len(first), np.nan)  # it has overflowed
        if not any(has_current(each['amps']) for each in found.values()):
            second = self._readings(self._series('BATTERY2'), 'voltage')
            first = _completed(first, found[0]) if first and 0 in found else first
            found |= {number: series for number, series in enumerate((first, second)) if series}
        elif (
            found.keys() == {0} and has_current(first['amps']) and len(first) > 1.5 * len(found[0])
        ):
            found[0] = _completed(first, found[0])  # the same battery, at a better rate
        elif 0 in found and PX4 not in self._heartbeats['autopilot']:
            # Old ArduPilot gives only the cells that it measures.
            found[0] = _completed(found[0], first)
        motion = self._motion()
        return {number: LoggedBattery(readings, motion) for number, readings in found.items()}

    def _readings(self, status: Readings, voltage: str) -> Readings:
        centiamps, millivolts = status['current_battery'], status[voltage]
        unknown = (centiamps == -1) | (np.abs(centiamps) >= INT16_MAX)  # ArduPilot saturates
        if PX4 in self._heartbeats['autopilot']:
            unknown |= centiamps == -100  # its own -1 A for unknown, scaled like any current
        return status.having(
            amps=unless(unknown, centiamps / 100),
            volts=unless((millivolts == 0) | (millivolts == UINT16_MAX), millivolts / 1000),
            celsius=unless(status['temperature'] == INT16_MAX, status['temperature'] / 100),
            mah=unless(status['current_consumed'] == -1, status['current_consumed']),
        )

    def _motion(self) -> LoggedMotion:
        attitude, notices = self._series('ATTITUDE'), Notices()
        return LoggedMotion(
            velocity=self._velocity(notices),
            turning=attitude.having(right=attitude['yawspeed']),
            attitude=attitude.having(pitch=attitude['pitch'], heading=attitude['yaw']),
            flying=self._flying(),
            is_on_wheels=GROUND_ROVER in self._heartbeats['type'],
            vehicle=f'system {self._system}',
            restarts=self._clock.restarts,
            notices=notices,
        )

    def _velocity(self, notices: Notices) -> Readings:
        position = self._series('GLOBAL_POSITION_INT')
        if status := self._series('EKF_STATUS_REPORT') or self._series('ESTIMATOR_STATUS'):
            adrift, no_climb = lacks_velocity(status.latest('flags', position))
        else:
            adrift = no_climb = position['lat'] == 0
        down = unless(no_climb, position['vz'] / 100)
        if _points_up(position, down):
            down = -down
            text = (
                'its vertical speed is positive while the altitude rises, as in old ArduPilot '
                'versions; it is read as positive upwards'
            )
            notices.add(Notice('vertical_speed_reversed', '', text))
        return position.having(
            north=unless(adrift, position['vx'] / 100),
            east=unless(adrift, position['vy'] / 100),
            down=down,
        )

    def _flying(self) -> Readings:
        beats, states = self._heartbeats, self._series('EXTENDED_SYS_STATE')
        states = states.where(states['landed_state'] > 0)
        if states and len(states) >= len(beats) / 10:  # or it was only asked for now and then
            return states.having(flying=(states['landed_state'] != ON_GROUND).astype(float))
        return beats.having(flying=(beats['base_mode'] >= ARMED).astype(float))


def _completed(readings: Readings, other: Readings) -> Readings:
    """Fill each column that is wholly unknown from another message about the same battery."""
    columns = dict(readings.columns)
    rows = np.interp(other.offset, readings.offset, np.arange(len(readings))).round().astype(int)
    is_near = np.abs(readings.time[rows] - other.time) < 2.0
    for name in ('volts', 'celsius', 'mah'):
        if np.isnan(columns[name]).all():
            columns[name] = columns[name].copy()
            columns[name][rows[is_near]] = other[name][is_near]
    return readings.having(**columns)


def _points_up(position: Readings, down: Floats) -> bool:
    climb = np.diff(position['alt']) / 1000 / np.diff(position.time)
    is_clear = (np.abs(climb) > CLIMBING) & (np.abs(down[1:]) > CLIMBING)
    alike = (climb * down[1:] > 0)[is_clear]
    return len(alike) >= 5 and bool(alike.mean() > 0.75)

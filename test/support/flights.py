"""Made-up flight logs. Each writer takes the same moments, in the autopilots' own frames."""

import math
import struct
from dataclasses import dataclass, replace
from typing import ClassVar

EPOCH_US = 1_700_000_000_000_000


@dataclass
class Moment:
    time: float  # seconds since the boot
    amps: float  # positive while discharging
    volts: float
    mah: float
    flying: bool
    celsius: float | None = None
    north: float = 3.0
    east: float = 4.0
    down: float = -1.0
    altitude: float = 0.0
    right: float = 0.25  # rad/s
    pitch: float = 0.1
    heading: float = 0.9
    is_valid: bool = True


def flight(seconds=20, start=100.0, amps=18.0, volts=16.8, rate=5, **motion):
    """Yield moments that rest at 1 A for 2 s, fly at `amps`, and rest for 2 s again."""
    mah = 40.0
    for row in range(round(seconds * rate) + 1):
        time = row / rate
        flying = 2 <= time < seconds - 2
        load = amps if flying else 1.0
        sag = 0.02 * load + 0.5 * time / seconds
        yield Moment(start + time, load, volts - sag, mah, flying, altitude=time, **motion)
        mah += load / rate / 3.6


def changed(moments, start=-math.inf, stop=math.inf, **values):
    return [replace(m, **values) if start <= m.time < stop else m for m in moments]


class Ulog:
    SYNC = bytes.fromhex(
        '2f731320250cbb12'
    )  # PX4 writes it twice a second, to be found after damage
    TYPES: ClassVar = {'f': 'float', 'B': 'uint8_t', '?': 'bool'}
    TOPICS: ClassVar = {
        'battery_status': ('ffff?', 'voltage_v current_a discharged_mah temperature connected'),
        'vehicle_local_position': ('fff??', 'vx vy vz v_xy_valid v_z_valid'),
        'vehicle_attitude': ('fffff', 'q[4] yawspeed'),
        'vehicle_angular_velocity': ('fff', 'xyz[3]'),
        'vehicle_land_detected': ('?', 'landed'),
        'vehicle_status': ('BB', 'arming_state system_type'),
        'sensor_combined': ('f' * 10, 'values[10]'),
    }

    def __init__(self, without=(), is_rover=False):
        self.without, self.system_type, self.numbers = without, 10 if is_rover else 2, {}

    def start(self):
        parts = [b'ULog\x01\x125\x01' + bytes(8), self.framed(b'B', bytes(40))]
        for topic, (types, names) in self.TOPICS.items():
            fields = 'uint64_t timestamp;'
            for kind, field in zip(types, names.split(), strict=False):
                name, bracket, count = field.partition('[')
                fields += f'{self.TYPES[kind]}{bracket}{count} {name};'
            parts.append(self.framed(b'F', f'{topic}:{fields}'.encode()))
        return b''.join(parts)

    def framed(self, kind, body):
        return struct.pack('<H', len(body)) + kind + body

    def message(self, topic, time, *values, instance=0):
        if topic in self.without:
            return b''
        added = b''
        if (topic, instance) not in self.numbers:
            number = self.numbers[topic, instance] = len(self.numbers)
            added = self.framed(b'A', struct.pack('<BH', instance, number) + topic.encode())
        layout, number = '<HQ' + self.TOPICS[topic][0], self.numbers[topic, instance]
        return added + self.framed(b'D', struct.pack(layout, number, round(time * 1e6), *values))

    def battery(self, m, instance=0):
        celsius = math.nan if m.celsius is None else m.celsius
        values = m.volts, -1 if m.amps is None else m.amps, m.mah, celsius, m.volts > 2
        return self.message('battery_status', m.time, *values, instance=instance)

    def motion(self, m):
        cp, sp, ch, sh = (f(a / 2) for a in (m.pitch, m.heading) for f in (math.cos, math.sin))
        topics = {
            'vehicle_local_position': (m.north, m.east, m.down, m.is_valid, m.is_valid),
            'vehicle_attitude': (cp * ch, -sp * sh, sp * ch, cp * sh, m.right),
            'vehicle_angular_velocity': (0, 0, m.right),
            'vehicle_land_detected': (not m.flying,),
            'vehicle_status': (2, self.system_type),
        }
        sync = b'' if m.time % 1 else self.framed(b'S', self.SYNC)
        return b''.join(self.message(name, m.time, *row) for name, row in topics.items()) + sync

    def other(self, m):
        return self.message('sensor_combined', m.time, *range(10))


class DataFlash:
    TYPES = str.maketrans({'c': 'h', 'C': 'H', 'Z': '64s', 'N': '16s'})
    MESSAGES: ClassVar = {
        'MSG': ('QZ', 'TimeUS,Message'),
        'PARM': ('QNf', 'TimeUS,Name,Value'),
        'BAT': ('QBfffcB', 'TimeUS,Inst,Volt,Curr,CurrTot,Temp,H'),
        'XKF1': ('QBfff', 'TimeUS,C,VN,VE,VD'),
        'XKF4': ('QBIb', 'TimeUS,C,SS,PI'),
        'GPS': ('QBBfff', 'TimeUS,I,Status,Spd,GCrs,VZ'),
        'IMU': ('QBff', 'TimeUS,I,GyrZ,T'),
        'ATT': ('QcC', 'TimeUS,Pitch,Yaw'),
        'EV': ('QB', 'TimeUS,Id'),
        'ARM': ('QB', 'TimeUS,ArmState'),
        'STAT': ('QB', 'TimeUS,isFlying'),
        'PIDR': ('Q' + 'f' * 8, 'TimeUS,Tar,Act,Err,P,I,D,FF,Dmod'),
    }

    def __init__(self, without=(), is_rover=False, **messages):
        self.without, self.is_rover, self.flying, self.primary = without, is_rover, False, 0
        self.layouts = self.MESSAGES | messages
        self.kinds = {
            name: (b'\xa3\x95%c' % kind, struct.Struct('<' + types.translate(self.TYPES)))
            for kind, (name, (types, _)) in enumerate(self.layouts.items())
        }

    def start(self):
        parts = []
        for name, (header, body) in self.kinds.items():
            texts = (text.encode() for text in (name, *self.layouts[name]))
            parts += b'\xa3\x95\x80', struct.pack('<BB4s16s64s', header[2], body.size + 3, *texts)
        firmware = b'ArduRover V4.5.7' if self.is_rover else b'ArduCopter V4.5.7'
        return b''.join(parts) + self.message('MSG', 0, firmware)

    def message(self, name, *values):
        header, body = self.kinds[name]
        return b'' if name in self.without else header + body.pack(*values)

    def battery(self, m, instance=0):
        amps, centidegrees = math.nan if m.amps is None else m.amps, round((m.celsius or 0) * 100)
        values = instance, m.volts, amps, m.mah, centidegrees, m.volts > 2
        return self.message('BAT', round(m.time * 1e6), *values)

    def motion(self, m):
        course = math.degrees(math.atan2(m.east, m.north))
        rows = [
            ('GPS', 0, 3 if m.is_valid else 1, math.hypot(m.north, m.east), course, m.down),
            ('IMU', 0, m.right, 45.0),
            ('IMU', 1, 9.0, 45.0),
            ('ATT', round(math.degrees(m.pitch) * 100), round(math.degrees(m.heading) * 100)),
        ]
        for core in (0, 1):
            rows.append(('XKF4', core, 0b111 if m.is_valid else 0b10000001, self.primary))
            rows.append(('XKF1', core, m.north + 10 * core, m.east, m.down))
        if m.flying != self.flying:
            self.flying = m.flying
            rows.append(('ARM', m.flying) if self.is_rover else ('EV', 28 if m.flying else 18))
        return b''.join(self.message(name, round(m.time * 1e6), *values) for name, *values in rows)

    def other(self, m):
        return self.message('PIDR', round(m.time * 1e6), *range(8))


class Telemetry:
    def __init__(self, without=(), is_rover=False, system=1, component=1, autopilot=3, speed=1.0):
        from pymavlink.dialects.v20 import ardupilotmega

        self.link = ardupilotmega.MAVLink(None, system, component)
        self.without, self.kind, self.autopilot = without, 10 if is_rover else 2, autopilot
        self.speed, self.boot, self.is_mavlink_1 = speed, 0.0, False

    def start(self):
        return b''

    def message(self, name, time, *values):
        if name in self.without:
            return b''
        message = getattr(self.link, f'{name.lower()}_encode')(*values)
        arrival = EPOCH_US + round((self.boot + time / self.speed) * 1e6)
        return struct.pack('>Q', arrival) + message.pack(self.link, self.is_mavlink_1)

    def battery(self, m, instance=0, cells=None):
        centiamps = -1 if m.amps is None else round(m.amps * 100)
        cells = cells or [round(m.volts * 1000)]
        first, more = (cells + [65535] * 10)[:10], (cells[10:] + [0] * 4)[:4]
        centidegrees = 32767 if m.celsius is None else round(m.celsius * 100)
        values = instance, 0, 0, centidegrees, first, centiamps, int(m.mah), -1, -1, 0, 0, more
        status = self.message('BATTERY_STATUS', m.time, *values)
        if instance:
            return status
        values = 0, 0, 0, 0, min(round(m.volts * 1000), 65535), centiamps, -1, *bytes(6)
        return status + self.message('SYS_STATUS', m.time, *values)

    def motion(self, m):
        ms, speeds = round(m.time * 1000), (round(v * 100) for v in (m.north, m.east, m.down))
        place = (473_000_000 if m.is_valid else 0), 0, round(m.altitude * 1000), 0
        messages = {
            'ATTITUDE': (ms, 0, m.pitch, m.heading, 0, 0, m.right),
            'HEARTBEAT': (self.kind, self.autopilot, 128, 0, 4),
            'EKF_STATUS_REPORT': (0b111 if m.is_valid else 0b10000001, *bytes(5)),
            'GLOBAL_POSITION_INT': (ms, *place, *speeds, 0),
            'EXTENDED_SYS_STATE': (0, 2 if m.flying else 1),
        }
        return b''.join(self.message(name, m.time, *values) for name, values in messages.items())

    def other(self, m):
        return self.message('RAW_IMU', m.time, round(m.time * 1e6), *range(1, 10))


WRITERS = {'.ulg': Ulog, '.bin': DataFlash, '.tlog': Telemetry}


def recorded(writer, *batteries):
    """Return a log of each battery's moments, with the first one's motion."""
    parts = [writer.start()]
    for moments in zip(*batteries, strict=True):
        parts += writer.motion(moments[0]), writer.other(moments[0])
        parts += (writer.battery(moment, number) for number, moment in enumerate(moments))
    return b''.join(parts)

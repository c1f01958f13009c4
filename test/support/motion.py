"""Feeding a consumer with odometry, with no ROS."""

import random
from types import SimpleNamespace as Message

from sim_power.core.geometry import Pose
from sim_power.devices.metered import MeteredDevice

ZERO = (0.0, 0.0, 0.0)


def attitude(roll=0.0, pitch=0.0, yaw=0.0):
    """Return a quaternion. As in ROS, a positive pitch lowers the nose."""
    return Pose.from_angles(ZERO, roll, pitch, yaw).orientation


def fields(values):
    return Message(**dict(zip('xyzw', values, strict=False)))


class Rig:
    """`noise` is added to each speed, and `tilt_noise` to roll and pitch."""

    def __init__(self, consumer, rate=50, noise=0.0, tilt_noise=0.0, seed=0, **values):
        self.time, self.rate, self.notices = 0.0, rate, []
        self.noise, self.tilt_noise, self.random = noise, tilt_noise, random.Random(seed)
        settings = consumer.settings_type.from_values(values)
        self.metered = MeteredDevice(consumer, settings, 0.0, self.notices.append)

    @property
    def watts(self):
        return self.metered.watts(self.time)

    @property
    def joules(self):
        return self.metered.joules(self.time)

    def set(self, **values):
        self.metered.configure(self.metered.consumer.settings.changed(values), self.time)

    def send(self, x=0.0, y=0.0, z=0.0, turn=0.0, at=ZERO, orientation=None, **angles):
        """Send a twist, at a position, and let one period pass. Return the watts."""
        gauss = self.random.gauss
        if self.tilt_noise:
            angles |= {a: gauss(angles.get(a, 0.0), self.tilt_noise) for a in ('roll', 'pitch')}
        if self.noise:
            x, y, z, turn = (gauss(speed, self.noise) for speed in (x, y, z, turn))
        pose = Message(position=fields(at), orientation=fields(orientation or attitude(**angles)))
        twist = Message(linear=fields((x, y, z)), angular=fields((0.0, 0.0, turn)))
        message = Message(pose=Message(pose=pose), twist=Message(twist=twist))
        self.metered.feed(0, message, self.time)
        self.metered.consumer.report_faults(has_ended=False)
        watts = self.watts
        self.time += 1 / self.rate
        return watts

    def move(self, seconds, **motion):
        """Send for a while, and return the joules. A value may be a function of the time in it."""
        before = self.joules
        for step in range(round(seconds * self.rate)):
            time = step / self.rate
            self.send(**{k: v(time) if callable(v) else v for k, v in motion.items()})
        return self.joules - before

"""Stepping a `PowerSystem`, or any node's part, with plain objects for messages."""

from types import SimpleNamespace as Message

from sim_power.config.configuration import configure_system
from sim_power.core.params.reader import blocks_of
from sim_power.system.hosts import LocalProcess
from support.motion import ZERO, attitude, fields


def data(value):
    """Return any message of std_msgs."""
    return Message(data=value)


def pose(x=0.0, y=0.0, z=0.0, **angles):
    return Message(position=fields((x, y, z)), orientation=fields(attitude(**angles)))


def twist(speed=0.0, turn=0.0):
    return Message(linear=fields((speed, 0.0, 0.0)), angular=fields((0.0, 0.0, turn)))


def odometry(speed=0.0, turn=0.0, **place):
    return Message(pose=Message(pose=pose(**place)), twist=Message(twist=twist(speed, turn)))


def joint_state(velocity, effort, name=('wheel',)):
    return Message(name=list(name), velocity=velocity, effort=effort)


def wrench(force=ZERO, torque=ZERO):
    values = Message(force=fields(force), torque=fields(torque))
    return Message(header=Message(frame_id='sensor'), wrench=values)


def play(system, until, step, topic=None, message=None):
    """Step to a time, sending `message(time)` after every step. Return the last snapshot."""
    start = system.step(0).time_s
    for i in range(1, round((until - start) / step) + 1):
        system.step(step)
        if topic:
            system.send(topic, message(round(start + i * step, 9)))
    return system.step(0)


def joules(system, consumer):
    return system.summary()['consumers_wh'][consumer] * 3600


class Hosted:
    """The part of a node that a `PowerSystem` does not run."""

    def __init__(self, nodes, name):
        (self.config,) = (n for n in configure_system(blocks_of(nodes)).nodes if n.name == name)
        self.process, self.time = LocalProcess(), 0.0
        self.part, self.notices = self.process.add(name, self.config), self.process.notices
        self.process.begin(0.0)

    def send(self, topic, message):
        (source,) = (s for s in self.part.inputs() if self.config.resolve(s.topic) == topic)
        source.handler(message, self.time)

    def set(self, **values):
        self.part.host.write(values, self.time)

    def at(self, time):
        self.time = time
        self.part.update(time)
        return self.part

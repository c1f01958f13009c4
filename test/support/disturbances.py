"""Random loads with a known energy, sent through random faults of clocks, stamps and links."""

import itertools
import random
from dataclasses import dataclass

from support import recordings as r

STAMPED_TWIST = 'geometry_msgs/msg/TwistStamped'
TICK = 0.02  # s
OLD_RUN = 6  # s before a reset
NODES = {
    r.JOINTS: {'kind': 'motor_consumer'},
    STAMPED_TWIST: {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 1.0},
    r.TWIST: {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 1.0},
}


@dataclass(frozen=True)
class World:
    start: float = 1000.0  # the first time on its clock
    resets: bool = False
    second_clock: float = 0.0  # how far behind the first it is
    seconds: int = 48  # of the run that counts

    @classmethod
    def random(cls, rng):
        lag = rng.choice([0.0, 0.0, 0.003, rng.uniform(0.01, 2.5)])
        return cls(rng.choice([0.0, 3.0, 1000.0]), rng.random() < 0.4, lag)

    @property
    def runs(self):
        """When each run begins in the recording, its clock's first time, and its length."""
        if self.resets:
            return [(0.0, self.start, OLD_RUN), (OLD_RUN + TICK, 0.0, self.seconds)]
        return [(0.0, self.start, self.seconds)]

    @property
    def end(self):
        return self.runs[-1][1] + self.seconds

    def record(self, bag):
        for began, start, seconds in self.runs:
            for tick in range(round(seconds / TICK) + 1):
                bag.clock(began + tick * TICK, start + tick * TICK)
                if self.second_clock:
                    bag.clock(began + tick * TICK + self.second_clock, start + tick * TICK)


@dataclass(frozen=True)
class Load:
    """One input. The defaults are a clean stream; times are in seconds."""

    type_name: str = r.JOINTS
    ticks: int = 1  # between its messages
    stamps: str = 'clock'  # or 'frozen', or 'own' for a clock that starts with the stream
    offset: float = 0.0
    delay: float = 0.0
    jitter: float = 0.0
    loss: float = 0.0
    stall: float = 0.0  # in the middle of the run

    @classmethod
    def clean(cls, rng):
        link = {'delay': rng.uniform(0.0, 0.03), 'jitter': rng.uniform(0.0, 0.01)}
        return cls(rng.choice(list(NODES)), rng.choice([1, 2, 4, 10, 50, 100]), **link)

    @classmethod
    def random(cls, rng):
        def sometimes(*ranges):
            return rng.uniform(*rng.choice(ranges)) if rng.random() < 0.4 else 0.0

        return cls(
            rng.choice(list(NODES)),
            rng.choice([1, 2, 5, 5, 10, 25, 50, 100]),
            rng.choice(['clock'] * 6 + ['frozen', 'own']),
            sometimes((-0.3, 0.3), (-5, 5), (-100, 100), (1e9, 2e9)),
            sometimes((0, 0.3), (0, 1.5)),
            sometimes((0, 0.03), (0, 0.4)),
            sometimes((0, 0.05), (0, 0.3)),
            sometimes((0, 0.5), (0, 6)),
        )

    @property
    def loses(self):
        return bool(self.loss or self.stall)

    @property
    def node(self):
        return NODES[self.type_name]

    def topic(self, namespace=''):
        return f'{namespace}/{"joint_states" if self.type_name == r.JOINTS else "cmd_vel"}'

    def record(self, bag, world, seed, namespace=''):
        """Add its messages, and return the joules of the last run."""
        rng = random.Random(seed)
        for began, start, seconds in world.runs:
            period, joules = self.ticks * TICK, 0.0
            levels = [rng.uniform(70.0, 130.0) for _ in range(seconds)]
            for i in itertools.count():
                time = 0.2 + i * period
                watts = levels[int(time)] if time < seconds - 4.5 else 0.0
                joules += watts * period
                if time > seconds - 2.0:
                    break
                # Nothing could show that a stream's first message was lost.
                if i and (rng.random() < self.loss or 0.0 < time - 5.0 < self.stall):
                    continue
                stamp = {'clock': start + time, 'own': time, 'frozen': start + 0.2}[self.stamps]
                moment = began + time + 1e-4 + self.delay + rng.uniform(0.0, self.jitter)
                fields = self._fields(max(stamp + self.offset, 0.0), watts)
                bag.add(moment, self.topic(namespace), self.type_name, **fields)
        return joules

    def _fields(self, stamp, watts):
        twist, header = {'linear': {'x': watts}}, r.header(stamp)
        if self.type_name == r.JOINTS:
            return {'header': header, 'name': ['wheel'], 'velocity': [watts], 'effort': [1.0]}
        return twist if self.type_name == r.TWIST else {'header': header, 'twist': twist}

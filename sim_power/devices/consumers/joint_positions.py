"""Weighing how far joints' positions move against how far their velocities say."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from sim_power.core.messages import LARGEST
from sim_power.core.notices import Notice, Warn
from sim_power.core.pose_check import LAG, LONGEST_LEG, SHORTEST_LEG, TOLERATED, Mismatch
from sim_power.devices.consumers.joints import LEAST_TRAVEL, Joints

INTERVAL = 0.04  # s between looks, in which a wheel turns by less than half
WINDOW, FEWEST = 0.4, 8  # s and looks that tell whether a joint holds still
PEAK = 4.0  # times the mean size of noise


@dataclass
class Leg:
    """A joint's last state, and its radians since `start`."""

    start: float
    time: float
    position: float
    speed: float
    pending: float = 0.0  # by the velocity, since the position last changed
    slack: float = 0.0  # what a velocity that is late or seldom sent explains
    said: float = 0.0  # by the velocity, before that
    miss: float = 0.0  # what the position adds to that, without whole turns
    mirrored: float = 0.0  # the same if it counts the other way, which costs the same


@dataclass
class Total:
    """A joint's radians by its velocity, and what its position adds to them."""

    said: float = 0.0
    miss: float = 0.0
    doubted: int = 0  # legs
    seconds: float = 0.0
    impulse: float = 0.0  # N·m·s

    def joules(self, radians: float) -> float:
        return radians * self.impulse / self.seconds


@dataclass
class Window:
    """A joint's radians since `start`, there and back."""

    start: float
    position: float
    said: float = 0.0  # by the velocity
    went: float = 0.0  # by the position
    looks: int = 0
    reversals: int = 0  # of the velocity


class PositionCheck:
    """A position that does not change says nothing, nor does a step of over `fastest` radians."""

    def __init__(self, topic: str, warn: Warn, fastest: float = math.inf) -> None:
        self._topic, self._warn, self._fastest = topic, warn, fastest
        self._legs: dict[str, Leg] = {}
        self._totals: dict[str, Total] = {}
        self._due: dict[str, float] = {}  # by the first name in a message, for each publisher
        self._windows: dict[str, Window] = {}
        # For each joint that holds still: the peak of its velocity's noise, and its true speed.
        self.holding: dict[str, tuple[float, float]] = {}
        self._has_warned = self._has_positions = False

    def look(self, message: Any, joints: Joints, time: float) -> None:
        names, positions = message.name, getattr(message, 'position', ())
        if len(positions) != len(names) or time < self._due.get(names[0], time):
            return
        self._due[names[0]] = time + INTERVAL
        for name, position in zip(names, positions, strict=True):
            if name in joints and abs(position) < LARGEST:
                self._follow(name, time, float(position), *joints[name])

    def _follow(
        self, name: str, time: float, position: float, speed: float, effort: float | None
    ) -> None:
        leg = self._legs.get(name) or self._legs.setdefault(name, Leg(time, time, position, speed))
        self._watch(name, leg, time, position, speed)
        leg.pending += (leg.speed + speed) / 2.0 * (time - leg.time)
        if step := position - leg.position:
            leg.said += leg.pending
            if abs(leg.pending) < self._fastest:
                leg.miss += math.remainder(step - leg.pending, math.tau)
                leg.mirrored += math.remainder(-step - leg.pending, math.tau)
            leg.pending = 0.0
        leg.slack += abs(speed - leg.speed) * max((time - leg.time) / 2.0, LAG)
        leg.time, leg.position, leg.speed = time, position, speed
        if (seconds := time - leg.start) < SHORTEST_LEG:
            return
        said, went = abs(leg.said), abs(leg.said + min(leg.miss, leg.mirrored, key=abs))
        if max(said, went) > LEAST_TRAVEL:
            total = self._totals.setdefault(name, Total())
            total.said += said
            if abs(went - said) > TOLERATED * said + leg.slack:
                total.miss += went - said
                total.doubted += 1
            total.seconds += seconds
            total.impulse += seconds * abs(effort or 1.0)
        elif seconds < LONGEST_LEG:
            return
        self._legs[name] = Leg(time, time, position, speed, leg.pending)

    def _watch(self, name: str, last: Leg, time: float, position: float, speed: float) -> None:
        """A velocity that goes to and fro while the position does not is noise."""
        window = self._windows.get(name) or self._windows.setdefault(name, Window(time, position))
        window.said += abs(speed) * (time - last.time)
        window.went += abs(position - last.position)
        window.reversals += speed * last.speed < 0.0
        window.looks += 1
        if (seconds := time - window.start) < WINDOW or window.looks < FEWEST:
            return
        self._has_positions |= bool(position)
        if self._has_positions and window.reversals > 1 and window.went < window.said / 3.0:
            creep = (position - window.position) / seconds
            self.holding[name] = (PEAK * window.said / seconds, creep)
        else:
            self.holding.pop(name, None)
        self._windows[name] = Window(time, position)

    def report_faults(self, has_ended: bool) -> None:
        totals, tally = self._totals, Mismatch()
        for each in totals.values():
            tally.add(each.joules(each.miss), each.miss, each.doubted)
        whole = sum(each.joules(each.said) for each in totals.values())
        if tally.matters(whole, has_ended) and not self._has_warned:
            self._has_warned = True
            name = max(totals, key=lambda name: abs(totals[name].joules(totals[name].miss)))
            text = f'the position of {name} does not move as its velocity says'
            fix = 'publish both, in rad and rad/s, or list in joints only those that have a motor'
            self._warn(Notice('pose_contradicts_twist', self._topic, text, fix))

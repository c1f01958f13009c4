"""Weighing where odometry's pose goes against where its twist says, over a whole run."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from sim_power.core.notices import Notice, Warn

TOLERATED = 0.02  # of the energy
SLIP = 0.1  # share of a twist that wheels may lose on the ground
DRIFT = 0.1  # m/s at which a pose may wander beside a twist that has worked
CREEP = 0.02  # m/s at which it may beside one that has always been zero
ROUNDING = 1e-6  # m
LEAST = 0.1  # m of disagreement in all; for a drive's slope, m of its way
STEEPEST = 0.5  # a drive's height that changes faster than its place is a lift's, or a fall
NOISE = 3.0  # times the median change of a miss from step to step
MEMORY, FEWEST = 40, 6  # steps that tell the noise
SHORTEST_LEG, LONGEST_LEG = 1.0, 20.0  # s
LAG = 0.15  # s by which a speed may be behind its position
PATIENCE = 5  # legs that disagree; a localiser corrects itself in fewer

Watts = Callable[[float, float], float]  # at a steady level speed and rate of climb


class Step(NamedTuple):
    """The metres of a motion, as the pose and as the twist have it. Level vectors are x + iy."""

    seconds: float = 0.0
    chord: complex = 0j
    path: float = 0.0
    rise: float = 0.0
    twist_chord: complex = 0j
    twist_path: float = 0.0
    twist_rise: float = 0.0
    speed_change: float = 0.0  # m/s
    climb_change: float = 0.0

    def then(self, other: Step) -> Step:
        return Step._make(a + b for a, b in zip(self, other, strict=True))


def travel(level: float, climb: float) -> float:
    """Stand in for the watts of a robot that is not known."""
    return math.hypot(level, climb) + abs(climb) / 2.0


class Mismatch:
    """One way to disagree: its noise, and the signed joules, metres and legs that it came to."""

    def __init__(self) -> None:
        self.joules = self.metres = self.legs = self.noise = 0.0
        self.variance = 0.0  # of the joules, where noise adds up
        self.changes: deque[float] = deque(maxlen=MEMORY)

    def is_jump(self, before: float, miss: float, after: float) -> bool:
        self.changes.append(abs(after - miss))
        self.noise = NOISE * median(self.changes) + ROUNDING
        return max(miss - max(before, after), min(before, after) - miss) > 2.0 * self.noise + 0.01

    def add(self, joules: float, metres: float, legs: float) -> None:
        self.joules += joules
        self.metres += abs(metres)
        self.legs += legs

    def matters(
        self, whole: float, has_ended: bool, least: float = LEAST, brief_share: float = 0.5
    ) -> bool:
        joules = abs(self.joules)
        has_lasted = self.legs >= PATIENCE or (has_ended and joules > brief_share * whole)
        is_clear = self.metres > least + PATIENCE * self.noise and joules**2 > self.variance
        return has_lasted and is_clear and joules > TOLERATED * whole


class PoseCheck:
    """Sums steps into legs, each as long as it takes for a disagreement to stand out of the noise.

    A pose that does not change says nothing, and neither does a jump.
    """

    slope_from = ''  # a drive's setting

    def __init__(self, topic: str, warn: Warn, watts: Watts) -> None:
        self._topic, self._warn, self._watts = topic, warn, watts
        self._has_twist = self._has_warned = False
        self.restart()

    def restart(self) -> None:
        self._held = self._leg = Step()
        self._steps: deque[Step] = deque(maxlen=3)
        self._level, self._height = Mismatch(), Mismatch()
        self._whole, self._way, self._count = 0.0, 0.0, 0
        self._has_height = False  # whether that has ever changed
        self.grade = 0.0  # what a drive adds to the slope of its pitch
        self.owed: tuple[float, float] | None = None  # seconds, and the joules that they lack

    def add(self, step: Step) -> None:
        self._has_twist |= bool(step.twist_path)
        if self.slope_from == 'height':
            step = step._replace(twist_rise=0.0)
        if self._held.twist_path:
            step = self._held.then(step)
        # A pose may be updated less often than its twist.
        self._held = Step() if step.path or step.rise else step
        if self._held.twist_path:
            return
        self._steps.append(step)
        self._has_height |= abs(step.rise) > ROUNDING
        if len(self._steps) < 3 or not (self._steps[1].path or self._steps[1].rise):
            return
        is_jump = self._level.is_jump(*(each.path - each.twist_path for each in self._steps))
        if self._height.is_jump(*(each.rise - each.twist_rise for each in self._steps)) or is_jump:
            return
        self._leg, self._count = self._leg.then(self._steps[1]), self._count + 1
        if self._leg.seconds >= SHORTEST_LEG and len(self._level.changes) >= FEWEST:
            farther, higher = self._farther(), self._higher()
            if farther or higher or self._leg.seconds >= LONGEST_LEG:
                self._close(farther, higher)

    def _farther(self) -> float:
        """Return the metres by which the pose has clearly outrun the twist, or fallen behind."""
        leg, noise = self._leg, self._level.noise
        far, least = max(abs(leg.chord), leg.path - 2 * self._count * noise), abs(leg.twist_chord)
        if least < far / 3.0 and far < (DRIFT if self._has_twist else CREEP) * leg.seconds:
            return 0.0
        clear = noise * math.sqrt(self._count) + TOLERATED / 2.0 * far + LAG * leg.speed_change
        if (
            far - (leg.twist_path if leg.rise else math.hypot(leg.twist_path, leg.twist_rise))
            > clear
        ):
            return far - leg.twist_path
        return leg.path - least if leg.path and leg.path + clear < (1.0 - SLIP) * least else 0.0

    def _higher(self) -> float:
        leg = self._leg
        miss = leg.rise - leg.twist_rise
        if self.slope_from == 'pitch' or not (leg.rise or self.slope_from):
            return 0.0
        if self.slope_from and abs(miss) > STEEPEST * min(leg.path, leg.twist_path):
            return 0.0
        may_lag = abs(leg.rise) > ROUNDING and self.slope_from != 'height'
        lag = LAG * leg.climb_change if may_lag else 0.0
        return miss if abs(miss) > 2.0 * self._height.noise + lag else 0.0

    def _close(self, farther: float, higher: float) -> None:
        leg, count, self._leg, self._count = self._leg, self._count, Step(), 0
        seconds, path, rise = leg.seconds, leg.twist_path, leg.twist_rise

        def joules(level: float, up: float) -> float:
            return self._watts(level / seconds, up / seconds) * seconds

        if self.slope_from and path:
            # A height that is measured, and stays level, shows that the pitch is an offset.
            is_level = ROUNDING < abs(leg.rise) <= self._height.noise
            if higher and (is_level or self.slope_from == 'height'):
                rise, higher = 0.0 if is_level else leg.rise, 0.0
            billed = joules(path, leg.twist_rise + self.grade * path)
            self.owed = (seconds, joules(path, rise) - billed)
            self.grade = (rise - leg.twist_rise) / path
        own = joules(path, rise)
        self._whole += abs(own)
        self._way += abs(leg.twist_chord)
        if abs(leg.rise) <= ROUNDING:  # the noise is then the pitch's, which adds up along the way
            stray = 2.0 * self._height.noise * math.sqrt(count)
            self._height.variance += (
                joules(path, abs(rise) + stray) - joules(path, abs(rise))
            ) ** 2
        for tally, metres, other in (
            (self._level, farther, (path + farther, rise)),
            (self._height, higher, (path, rise + higher)),
        ):
            if metres and abs(more := joules(*other) - own) > TOLERATED / 2.0 * abs(own):
                tally.add(more, metres, 1)

    def report_faults(self, has_ended: bool, other_joules: float = 0.0) -> None:
        level, height, whole = self._level, self._height, self._whole + other_joules
        if has_ended and self._count > 1:  # the last leg counts, and the run may yet go on
            seconds, path, rise = self._leg.seconds, self._leg.twist_path, self._leg.twist_rise
            whole += abs(self._watts(path / seconds, rise / seconds)) * seconds
        is_far = level.matters(whole, has_ended)
        least = 0.0 if self.slope_from and self._way > LEAST else LEAST
        # No localiser has corrected a height that never changed, so a brief miss counts too.
        is_high = height.matters(whole, has_ended, least, 0.5 if self._has_height else 0.0)
        if self._has_warned or not (is_far or is_high):
            return
        self._has_warned = True
        text = 'the pose does not move or climb as its twist says, so the motion is not known'
        fix = 'use odometry from one publisher that fills in both, with the pitch, in m and m/s'
        if self.slope_from and not is_far:
            text = 'the height does not change as the pitch says, so the slope is not known'
            fix = 'add the line "slope_from: height", or "slope_from: pitch" if the height drifts'
        self._warn(Notice('pose_contradicts_twist', self._topic, text, fix))

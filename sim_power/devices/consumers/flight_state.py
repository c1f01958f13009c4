"""Whether a drone flies, where nothing says that it is armed."""

from __future__ import annotations

import math

from sim_power.core.notices import Notice, Warn
from sim_power.devices.consumers.doubt import Doubt

NEAR_GROUND = 0.3  # m, which allows for landing gear
HIGHEST_PAD = 2.0  # m from the origin; a real drone's height also drifts this far in a flight
MOVING = 0.2  # m/s
DRIFT = 0.05  # m/s by which the height of a standing drone wanders
SETTLING = 1.5  # s in which a simulated drone drops from where it was spawned
TAKE_OFF = 3.0  # s of motion that take a drone off the ground
PATIENCE = 10.0  # s for which a drone may pause on its way down
FIX = 'publish on armed_topic; or if its height does not drift, set ground_height to that at rest'


class FlightState:
    """A still drone may hover or stand, and only its height tells.

    Unless the ground's height is stated, it is zero, or that at which the drone starts still.
    """

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self.is_flying = self._has_risen = self._starts_aloft = self._has_told = False
        self.is_origin_on_ground = False  # as in a program's own world, unlike an estimator's
        self._ground = self._highest = math.nan
        self._age = self._moved = self._stood = self._paused = 0.0  # s
        self._may_stand, self._may_hover = Doubt(PATIENCE), Doubt(SETTLING)

    def observe(self, height: float, speed: float, seconds: float, ground: float) -> None:
        """Take the height and speed after these seconds, and the ground's height or NaN."""
        is_still = speed <= MOVING
        if not math.isnan(ground):
            self.is_flying = not (is_still and abs(height - ground) <= NEAR_GROUND)
            return
        if math.isnan(self._ground):
            self._starts_aloft = is_still and not abs(height) <= HIGHEST_PAD
            self._ground = height if is_still and not self._starts_aloft else 0.0
            self._highest = height
        self._age += seconds
        if self._age < SETTLING and 0.0 <= height < self._ground:
            self._ground = height
        over = height - self._ground
        self._has_risen |= over > NEAR_GROUND
        self.is_flying = not (is_still and min(abs(over), abs(height)) <= NEAR_GROUND)
        if not self.is_flying:
            self._stand(over, speed, seconds)
        elif is_still:
            self._hover(height, seconds)
        else:
            self._fly(height, seconds)

    def _fly(self, height: float, seconds: float) -> None:
        self._starts_aloft, self._paused, self._highest = False, 0.0, max(self._highest, height)
        self._moved += seconds
        self._may_stand.add(seconds, 1.0, 0.0)
        self._may_hover.add(seconds, 1.0, 0.0)
        self._check_start(height - self._ground)

    def _stand(self, over: float, speed: float, seconds: float) -> None:
        if speed < DRIFT:
            self._ground += math.copysign(min(abs(over), DRIFT * seconds), over)
        self._highest, self._stood = self._ground, self._stood + seconds
        self._check_start(over)

    def _check_start(self, over: float) -> None:
        """One that sinks or flies off without having risen did not start on the ground."""
        if not self._has_risen and (self._moved > TAKE_OFF or over < -NEAR_GROUND):
            self._may_hover.add(self._stood, 1.0, 1.0)
            self._stood = 0.0

    def _hover(self, height: float, seconds: float) -> None:
        has_descended = height < self._highest - NEAR_GROUND
        is_low = has_descended and height - self._ground <= HIGHEST_PAD + 0.05 * self._highest
        is_open = is_low or (self._starts_aloft and not self.is_origin_on_ground)
        self._may_stand.add(seconds, 1.0, is_open)
        self._may_hover.add(seconds, 1.0, 0.0)
        self._paused += seconds
        if self._paused >= PATIENCE and has_descended and not (is_low or self._has_told):
            self._has_told = True
            text = f'it came down to {height:.3g} m and stays there, which is taken for a hover'
            self._warn(Notice('taken_as_hovering', '', text, 'if it lands, publish on armed_topic'))

    def report_faults(self, has_ended: bool) -> None:
        for doubt, why in (
            (self._may_stand, 'it starts still above the ground, or comes to rest near it'),
            (self._may_hover, 'it flew without rising from where it seemed to stand'),
        ):
            if doubt.matters(has_ended):
                text = f'the odometry does not tell when the drone hovers, as {why}'
                self._warn(Notice('flight_unknown', '', text, FIX))

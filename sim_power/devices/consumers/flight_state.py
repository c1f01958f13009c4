"""Whether a drone flies, where nothing says that it is armed."""

from __future__ import annotations

import math

from sim_power.core.geometry import Vector
from sim_power.core.notices import Notice, Warn
from sim_power.devices.consumers.doubt import Doubt

NEAR_GROUND = 0.3  # m, which allows for landing gear
HIGHEST_PAD = 2.0  # m from the origin; a real drone's height also drifts this far in a flight
MOVING = 0.2  # m/s
DRIFT = 0.05  # m/s by which the height of a standing drone wanders
SETTLING = 1.5  # s in which a simulated drone drops from where it was spawned, or eases to a halt
TRAIL = 0.25  # s over which a height shows which way it goes
LIFT = 0.1  # m of climb that take a drone off the ground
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
        self._trail = self._lift = 0.0  # m: the recent height, and the climb since it last sank
        self._rising, self._eased = 0.0, math.inf  # s of an unseen take-off, and since a climb

    def observe(self, height: float, velocity: Vector, seconds: float, ground: float) -> float:
        """Take the motion after these seconds, and the ground's height or NaN.

        Return the seconds for which it has turned out to be flying already.
        """
        speed, climb = math.hypot(*velocity), self._confirmed(height, velocity[2], seconds)
        is_clear = abs(climb) > DRIFT
        self._eased = 0.0 if is_clear else self._eased + seconds
        if is_clear:
            self._lift = self._lift + climb * seconds if climb > 0.0 else 0.0
        is_landing = self.is_flying and climb < 0.0 and self._eased < SETTLING
        is_aloft = speed > MOVING or is_landing or self._lift > LIFT
        if math.isnan(ground):
            self._guess(height, speed, seconds, is_aloft, is_clear or is_landing)
        else:
            self.is_flying = is_aloft or not abs(height - ground) <= NEAR_GROUND
        missed, self._rising = self._rising, 0.0
        if climb > 0.0 and not self.is_flying:
            self._rising = missed + seconds if is_clear else min(missed + seconds, SETTLING)
        return missed * self.is_flying

    def _confirmed(self, height: float, climb: float, seconds: float) -> float:
        """Return the rate of climb if the height goes that way too, as either alone may drift."""
        gone = height - self._trail if seconds and math.isfinite(self._trail) else 0.0
        self._trail = height - gone * math.exp(-seconds / TRAIL)
        return climb if gone * climb > 0.1 * TRAIL * climb * climb else 0.0

    def _guess(
        self, height: float, speed: float, seconds: float, is_aloft: bool, is_climbing: bool
    ) -> None:
        is_still = speed <= MOVING
        if math.isnan(self._ground):
            self._starts_aloft = is_still and not abs(height) <= HIGHEST_PAD
            self._ground = height if is_still and not self._starts_aloft else 0.0
            self._highest = height
        self._age += seconds
        if self._age < SETTLING and 0.0 <= height < self._ground:
            self._ground = height
        over = height - self._ground
        self._has_risen |= over > NEAR_GROUND
        self.is_flying = is_aloft or not min(abs(over), abs(height)) <= NEAR_GROUND
        if not self.is_flying:
            self._stand(over, speed, seconds)
        elif is_still and not is_climbing:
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
        may_drift = self._starts_aloft or abs(height - self._ground) <= NEAR_GROUND
        is_open = is_low or (may_drift and not self.is_origin_on_ground)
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

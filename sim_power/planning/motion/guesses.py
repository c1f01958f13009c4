"""What a log's speeds show where no column says it: their axes, the turns, and when it flies."""

from __future__ import annotations

import numpy as np

from sim_power.devices.consumers.flight_state import NEAR_GROUND
from sim_power.logs.profile import BODY_AXES, WORLD_AXES, Floats, Switches

SIDEWAYS = 0.02  # of the squared speed; less is a wheeled robot's slip
MOVING = 0.2  # m/s; under this a velocity's direction may be noise
AIRBORNE = 0.3  # m/s
DRIFT = 0.05  # of the height that was climbed and lost
SHORTEST_LANDING = 5.0  # s
TURN_TIME = 2.0  # s over which a change of heading is spread


def guess_axes(spans: Floats, x: Floats, y: Floats, yaw_rate: Floats | None) -> str:
    """Tell east and north from forward and left.

    Over the ground a velocity turns with the robot, or not at all. In the robot's own axes it
    points ahead, or turns against the robot.
    """
    squared = x * x + y * y
    if y * y @ spans <= SIDEWAYS * (squared @ spans):
        return BODY_AXES
    if yaw_rate is None:
        return WORLD_AXES
    swung = _half_turns(np.diff(np.arctan2(y, x)))
    turned = np.minimum(squared[1:], squared[:-1]) * yaw_rate[:-1]
    along = turned @ swung
    return WORLD_AXES if along > -0.5 * (turned @ (yaw_rate * spans)[:-1]) else BODY_AXES


def turn_rate(time: Floats, heading: Floats, speed: Floats) -> Floats:
    """Return how fast the direction of travel turns. Backing up is no turn."""
    moving = np.flatnonzero(speed > MOVING)
    turns = np.zeros(len(time))
    turns[moving[1:]] = _half_turns(np.diff(heading[moving]))
    rates: Floats = np.diff(spread_turns(time, turns, time), append=0.0)
    spans = np.diff(time, append=time[-1])
    return np.divide(rates, spans, out=np.zeros(len(time)), where=spans > 0)


def spread_turns(when: Floats, angles: Floats, time: Floats) -> Floats:
    """Return the angle turned by each time, where each turn takes TURN_TIME about its moment."""
    edges = np.r_[when - TURN_TIME / 2.0, when + TURN_TIME / 2.0]
    order = edges.argsort(kind='stable')
    rates = np.cumsum(np.r_[angles, -angles][order]) / TURN_TIME
    rates[np.abs(rates) < 1e-9] = 0.0
    turned: Floats = np.r_[0.0, np.cumsum(rates[:-1] * np.diff(edges[order]))]
    return np.interp(time, edges[order], turned)


def guess_flying(spans: Floats, speed: Floats, rise: Floats) -> Switches:
    """A drone flies while it moves, and while it is still but off the height where it began."""
    moves = np.hypot(speed, rise) > AIRBORNE
    climbed = rise * spans * moves
    is_aloft = np.abs(np.cumsum(climbed)) > NEAR_GROUND + DRIFT * np.cumsum(np.abs(climbed))
    pause = np.cumsum(moves)  # the number of each still stretch
    is_between = (pause > 0) & (pause < pause[-1])
    is_brief = np.bincount(pause, spans * ~moves)[pause] < SHORTEST_LANDING
    flying: Switches = moves | is_aloft | (is_between & (is_brief | (not rise.any())))
    return flying


def _half_turns(angles: Floats) -> Floats:
    return (angles + np.pi / 2.0) % np.pi - np.pi / 2.0

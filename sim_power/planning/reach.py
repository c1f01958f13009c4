"""What a path will take from a battery."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.battery.settings import make_battery
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.errors import InputError
from sim_power.core.geometry import Vector
from sim_power.devices.consumers.base import Consumer, ConsumerSettings
from sim_power.logs.profile import Floats
from sim_power.logs.route import FARTHEST, Route
from sim_power.planning.motion.driving import SAME_PLACE, travel
from sim_power.planning.motion.playback import PIECE, Player, Warn, Work
from sim_power.planning.motion.track import make_track

SOURCE = 'the path'
RESERVE_ROUNDING = 1e-7  # a BatteryState's percentage has 32 bits


class Estimate(NamedTuple):
    energy_wh: float
    arrival_percentage: float  # 0 if the pack cuts off on the way
    is_reachable: bool


def estimate(
    path: Sequence[Vector],
    speed: float,
    reserve: float,
    consumers: Mapping[str, tuple[type[Consumer[Any]], ConsumerSettings]],
    heard: Mapping[str, float],
    shed: Collection[str],
    pack: Callable[[], tuple[StoreSettings, float, bool]],
    warn: Warn,
) -> Work[Estimate]:
    """Cost a path as a route. Loads that do not follow the motion go on as they were `heard`."""
    players = {name: Player(*peer) for name, peer in consumers.items()}
    moving = [player for player in players.values() if player.moves]
    if not moving:
        warn(
            'no consumer follows the motion, so moving costs nothing; add or enable a '
            'drive_consumer or a multirotor_consumer'
        )
    # The robot stops where a consumer that moves it is shed.
    is_stopped = any(player.moves and name in shed for name, player in players.items())
    switched = (player.settings.switch_rule() for player in moving)
    reserve = max([reserve, *(terms.low + 2.0 * RESERVE_ROUNDING for terms in switched if terms)])
    seconds, watts = yield from _moving_load(np.array(path), speed, moving, warn)
    watts += _other_load(players, heard, warn)
    settings, celsius, is_powered = pack()
    battery = make_battery(settings)
    if COLDEST <= celsius <= HOTTEST:
        battery.set_temperature(celsius)
    lowest = battery.percentage
    for start in range(0, len(seconds), PIECE):
        piece = slice(start, start + PIECE)
        for span, load in zip(seconds[piece].tolist(), watts[piece].tolist(), strict=True):
            battery.advance(span, load)
            lowest, is_powered = min(lowest, battery.percentage), is_powered and not battery.cutoff
        if not is_powered:
            break
        yield 1.0
    return Estimate(
        float(seconds @ watts) / 3600.0,
        battery.percentage if is_powered else 0.0,
        is_powered and not is_stopped and lowest >= reserve - RESERVE_ROUNDING,
    )


def _moving_load(
    points: Floats, speed: float, players: Sequence[Player], warn: Warn
) -> Work[tuple[Floats, Floats]]:
    """Return the seconds and the watts of each row."""
    if not (np.abs(points) <= FARTHEST).all():
        raise InputError('a position is not finite, or too far away; publish it in metres')
    if np.linalg.norm(np.diff(points, axis=0), axis=1).max(initial=0.0) < SAME_PLACE:
        return np.zeros(0), np.zeros(0)
    still = np.zeros(len(points))
    yield 0.0
    profile = travel(Route(points, still + speed, still, still > 0, source=SOURCE), players).profile
    yield 0.0
    track = make_track(profile, any(player.flies for player in players), [])
    watts = np.zeros(len(track.time) - 1)
    for player in players:
        watts += yield from player.play(track, warn)
    return profile.spans()[:-1], track.by_row(watts, profile)[:-1]


def _other_load(players: Mapping[str, Player], heard: Mapping[str, float], warn: Warn) -> float:
    resting = {name: player.resting_watts for name, player in players.items() if not player.moves}
    # What reads no topic draws what its parameters say, and those are the newer.
    settled = {name for name, player in players.items() if player.moves or not player.has_inputs}
    varying = {name: watts for name, watts in heard.items() if name not in settled}
    if varying:
        warn(
            f'takes {", ".join(varying)} to draw the present {math.fsum(varying.values()):.3g} W '
            'all the way, as a path does not tell that load; for one that grows with the motion, '
            "use a drive_consumer or a multirotor_consumer in the estimator's parameter file"
        )
    return math.fsum((resting | varying).values())

"""Who is on which dock, shared by the detectors of a driver and, on a topic, with all others."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from sim_power.core.inputs import PartInput
from sim_power.core.messages import BadMessage
from sim_power.core.parts import Host, Listener
from sim_power.core.timing import SECOND

TOPIC = '/docks/occupancy'
REPEAT_PERIOD = 4 * SECOND // 10  # of wall time, since a dead process keeps no simulated time
EXPIRY = 3 * SECOND
LONGEST = 2000


class Claim(NamedTuple):
    """A robot's word that it has been on `dock` from `since`, or with None that it has left."""

    robot: str
    dock: str | None
    since: float


class Occupancy:
    """The claims on all docks. The earliest wins, and the name breaks a tie."""

    def __init__(self) -> None:
        self.claims: dict[str, Claim] = {}

    def record(self, claim: Claim) -> None:
        if claim.dock is None:
            self.claims.pop(claim.robot, None)
        else:
            self.claims[claim.robot] = claim

    def holder(self, dock: str) -> str | None:
        rivals = [(c.since, c.robot) for c in self.claims.values() if c.dock == dock]
        return min(rivals)[1] if rivals else None


class DockBoard(Listener):
    """The claims of this driver's robots, which it posts, and those that it hears from others."""

    def __init__(self, host: Host) -> None:
        self.post: Callable[[str], None] | None = None  # publishes on TOPIC
        self._host = host

    def inputs(self) -> list[PartInput]:
        return [PartInput('std_msgs/msg/String', TOPIC, self._on_claim, required=False)]

    def begin(self, time: float) -> None:
        self._occupancy = Occupancy()
        self._said: dict[str, tuple[dict[str, Any], int]] = {}
        self._heard: dict[str, int] = {}  # by robot, the longest silent first
        self._feeding: dict[str, set[str]] = defaultdict(set)  # detectors, by bus

    def claim(self, claim: Claim, exclusive: bool) -> str | None:
        """Post where one of our robots is, and return who is served by that dock."""
        wall = self._host.wall
        self._forget_the_silent(wall)
        said, when = self._said.get(claim.robot, (None, 0))
        if said and not (claim.dock or said['dock']):
            return None  # it is still on its way, as most of a fleet is
        self._occupancy.record(claim)
        holder = self._occupancy.holder(claim.dock) if claim.dock else None
        served = claim.robot if claim.dock and not exclusive else holder
        word = {**claim._asdict(), 'served': served == claim.robot}
        if claim.dock:
            is_news = word != said or wall - when > REPEAT_PERIOD
        else:
            is_news = bool(said and said['dock'])
        if is_news and self.post:
            self.post(json.dumps(word))
            when = wall
        self._said[claim.robot] = (word, when)
        return served

    def feeds(self, bus: str, detector: str, is_charging: bool) -> bool:
        """Note whether a detector has a live dock, and tell whether any on its bus has one."""
        detectors = self._feeding[bus]
        if is_charging:
            detectors.add(detector)
        else:
            detectors.discard(detector)
        return bool(detectors)

    def _forget_the_silent(self, wall: int) -> None:
        while self._heard and wall - self._heard[robot := next(iter(self._heard))] > EXPIRY:
            self._occupancy.record(Claim(robot, None, 0.0))
            del self._heard[robot]

    def _on_claim(self, message: Any, time: float) -> None:
        try:
            word = json.loads(message.data[:LONGEST])
            claim = Claim(str(word['robot']), word['dock'], float(word['since']))
            if not (math.isfinite(claim.since) and isinstance(claim.dock, str | None)):
                raise ValueError
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadMessage('it is not a claim; send JSON with robot, dock and since') from None
        if claim.robot not in self._said:
            self._occupancy.record(claim)
            self._heard.pop(claim.robot, None)
            self._heard[claim.robot] = self._host.wall

"""Who is on which dock, shared by the detectors of a driver and, on a topic, with all others."""

from __future__ import annotations

import json
import math
from collections import Counter, defaultdict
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
    """A detector's word that its robot has been on `dock` from `since`, or with None has left."""

    robot: str
    dock: str | None
    since: float
    detector: str = ''  # older bags name only the robot

    @property
    def key(self) -> str:
        return self.detector or self.robot


class Occupancy:
    """The claims on all docks. The earliest wins, and the name breaks a tie."""

    def __init__(self) -> None:
        self.claims: dict[str, Claim] = {}

    def record(self, claim: Claim) -> None:
        if claim.dock is None:
            self.claims.pop(claim.key, None)
        else:
            self.claims[claim.key] = claim

    def holder(self, dock: str) -> str | None:
        rivals = [(c.since, c.robot) for c in self.claims.values() if c.dock == dock]
        return min(rivals)[1] if rivals else None


class DockBoard(Listener):
    """The claims of this driver's detectors, which it posts, and those that it hears."""

    def __init__(self, host: Host) -> None:
        self.post: Callable[[str], None] | None = None  # publishes on TOPIC
        self._host = host

    def inputs(self) -> list[PartInput]:
        return [PartInput('std_msgs/msg/String', TOPIC, self._on_claim, required=False)]

    def begin(self, time: float) -> None:
        self._occupancy = Occupancy()
        self._ours: set[str] = set()  # this driver's detectors and their robots
        self._said: dict[str, tuple[dict[str, Any], int]] = {}  # by those that are on a dock
        # When each of the others was heard, and the bus that it feeds: the longest silent first.
        self._heard: dict[str, tuple[int, str | None]] = {}
        self._fed_elsewhere: Counter[str | None] = Counter()  # how many of them feed each bus
        self.feeding: dict[str, dict[str, bool]] = defaultdict(dict)  # by bus, which of ours do

    def claim(self, claim: Claim, exclusive: bool) -> str | None:
        """Note where one of our detectors is, and return the robot that its dock serves."""
        heard, expired = self._heard, self._host.wall - EXPIRY
        while heard and heard[key := next(iter(heard))][0] < expired:
            self._forget(key)
        if claim.detector not in self._ours:
            self._ours |= {claim.detector, claim.robot}
            self._forget(claim.detector)
            self._forget(claim.robot)
        self._occupancy.record(claim)
        if claim.dock is None:
            return None
        return self._occupancy.holder(claim.dock) if exclusive else claim.robot

    def announce(self, claim: Claim, is_served: bool, bus: str, feeds: bool) -> None:
        """Note whether that detector has a live dock, and post it if it is news or due again."""
        self.feeding[bus][claim.detector] = feeds
        said, when = self._said.pop(claim.detector, (None, 0))
        if not (claim.dock or said):
            return  # it is still on its way, as most of a fleet is
        word = {**claim._asdict(), 'served': is_served, 'feeds': bus if feeds else None}
        if self.post and (word != said or self._host.wall - when > REPEAT_PERIOD):
            self.post(json.dumps(word))
            when = self._host.wall
        if claim.dock:
            self._said[claim.detector] = (word, when)

    def is_fed_elsewhere(self, bus: str) -> bool:
        """Tell whether a detector of another process has a live dock for that bus."""
        return self._fed_elsewhere[bus] > 0

    def _forget(self, key: str) -> None:
        if key in self._heard:
            self._fed_elsewhere[self._heard.pop(key)[1]] -= 1
            self._occupancy.claims.pop(key, None)

    def _on_claim(self, message: Any, time: float) -> None:
        try:
            word = json.loads(message.data[:LONGEST])
            robot, dock, since = str(word['robot']), word['dock'], float(word['since'])
            claim, bus = Claim(robot, dock, since, str(word.get('detector', ''))), word.get('feeds')
            if not (math.isfinite(since) and all(isinstance(x, str | None) for x in (dock, bus))):
                raise ValueError
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadMessage('it is not a claim; send JSON with robot, dock and since') from None
        if claim.key not in self._ours:
            self._forget(claim.key)
            self._occupancy.record(claim)
            self._heard[claim.key] = (self._host.wall, bus)
            self._fed_elsewhere[bus] += 1

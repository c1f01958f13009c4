"""Who is on which dock, shared by the detectors of a process and, on a topic, with all others."""

from __future__ import annotations

import json
import math
from typing import Any

from std_msgs.msg import String

from sim_power.docking.contact import Claim, Occupancy
from sim_power.messages import BadMessage
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.ros.runtime.subscription import Subscription

TOPIC = '/docks/occupancy'
REPEAT_PERIOD = 400_000_000  # ns of wall time, since a dead process keeps no simulated time
EXPIRY = 3_000_000_000
LONGEST = 2000


class OccupancyBoard:
    def __init__(self, node: PowerNode[Any]) -> None:
        self._node = node
        self._outlet = Publisher(node, String, TOPIC)
        self._inbox = Subscription(node, ('std_msgs/msg/String',), TOPIC, self._on_claim)
        self._epoch = self._pumped = 0
        self._start_afresh()

    def claim(self, claim: Claim, exclusive: bool) -> str | None:
        """Post where one of our robots is, and return who is served by that dock."""
        self._refresh()
        self._occupancy.record(claim)
        holder = self._occupancy.holder(claim.dock) if claim.dock else None
        served = claim.robot if claim.dock and not exclusive else holder
        word = {**claim._asdict(), 'served': served == claim.robot}
        said, when = self._said.get(claim.robot, (None, 0))
        wall = self._node.timeline.polled
        if (word != said or wall - when > REPEAT_PERIOD) if claim.dock else said and said['dock']:
            self._outlet.send_data(json.dumps(word))
            when = wall
        self._said[claim.robot] = (word, when)
        return served

    def _start_afresh(self) -> None:
        self._occupancy = Occupancy()
        self._said: dict[str, tuple[dict[str, Any], int]] = {}
        self._heard: dict[str, int] = {}

    def _refresh(self) -> None:
        timeline = self._node.timeline
        if self._epoch != timeline.epoch:
            self._epoch = timeline.epoch
            self._start_afresh()
        if self._pumped != timeline.polled:
            self._pumped = timeline.polled
            self._node.pump([self._inbox])
            for robot, heard in list(self._heard.items()):
                if timeline.polled - heard > EXPIRY:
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
            self._heard[claim.robot] = self._node.timeline.polled

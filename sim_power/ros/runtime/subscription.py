"""One input of a node: messages taken in batches, and each placed in the node's time."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sim_power.messages import stamp_of
from sim_power.ros.conversions import message_class
from sim_power.ros.runtime.cdr import DECODERS
from sim_power.ros.runtime.dds import Reader, TypeClash, qos

if TYPE_CHECKING:
    from sim_power.ros.runtime.node import PowerNode

DEPTH = 4000
OTHER_CLOCK = 1e5  # s between stamp and arrival that only another clock explains
REWIND = 3.0  # s that a stream's stamps must fall to count as a reset
SILENCE = 5.0  # s of the node's time, and then
SILENCE_WALL = 2_000_000_000  # ns of wall time, since discovery does not speed up with the clock


class Delivery(NamedTuple):
    time: float
    wall: int
    inbox: Subscription
    message: Any


@dataclass(eq=False)
class Subscription:
    node: PowerNode[Any]
    types: tuple[str, ...]  # with several, the graph decides
    topic: str
    handler: Callable[[Any, float], object]
    depth: int = DEPTH  # 1 reads only the latest
    expect: Literal['', 'once', 'always'] = ''  # what kind of silence gets a warning
    latched: bool = False
    lasting: bool = False  # what came before the clock jumped back still holds
    urgent: bool = False  # handled at once, whatever the clock does
    lean: bool = False  # the handler needs only the fields of sim_power.ros.runtime.cdr
    stamp: Callable[[Any], float | None] = stamp_of
    on_open: Callable[[str], None] | None = None  # told which of the types it reads

    def __post_init__(self) -> None:
        self.topic = self.node.resolve_topic_name(self.topic, only_expand=True)
        self.name: str = self.node.resolve_topic_name(self.topic)
        self.reader: Reader | None = None
        self.local_outlets = 0  # publishers in this process that hand their messages over directly
        self.heard_wall = time.time_ns()
        self._heard: float | None = None
        self._is_missed = self._is_lenient = self._has_taken = False
        self._unplaced: list[tuple[Any, int]] = []
        self._placed: deque[Delivery] = deque(maxlen=2 * DEPTH)
        if len(self.types) == 1:
            self.open(self.types[0])
        self.node.runtime.add_inbox(self)

    def open(self, type_name: str) -> None:
        self.close()
        strict = not self._is_lenient
        profile = qos(self.depth, reliable=strict, latched=strict and self.latched)
        try:
            self.reader = Reader(self.node, message_class(type_name), self.topic, profile)
            self.type_name = type_name
        except TypeClash:
            self.node.warn(
                f'cannot read {self.name} as {type_name}, as this process uses it with another '
                'type; give one of the two another topic'
            )
        else:
            if self.on_open:
                self.on_open(type_name)

    def close(self) -> None:
        if self.reader:
            self._take(self.reader)
            self.reader.close()
            self.reader = None

    def match_publishers(self) -> None:
        """Start out reliable, to lose nothing, and relax only for a best-effort publisher."""
        if self.reader and not self._is_lenient and self.reader.misses_a_publisher():
            self._is_lenient = True
            self.open(self.type_name)

    def hand_over(self, message: Any, when: float) -> None:
        """Accept a message from this process, without DDS."""
        self._place(message, when, time.time_ns())

    def due(self) -> list[Delivery]:
        """Return the messages whose time has come."""
        if self.reader:
            self._take(self.reader)
        timeline = self.node.timeline
        if self._unplaced:
            batch, self._unplaced = self._unplaced, []
            if self.urgent:
                return self._note([Delivery(timeline.now, w, self, m) for m, w in batch])
            oldest = 0 if self.lasting else timeline.reset
            for message, wall in batch:
                if wall > timeline.polled:
                    self._unplaced.append((message, wall))  # the clock is not known that far yet
                elif wall >= oldest:
                    self._place(message, timeline.time_at(wall), wall)
        placed, due, limit = self._placed, [], timeline.now + 1e-9
        while placed and placed[0].time <= limit:
            due.append(placed.popleft())
        return self._note(due) if due else due

    def restart(self) -> None:
        self._placed.clear()
        self._heard = None if self._heard is None else self.node.timeline.start

    def check_silence(self, started: float) -> None:
        if (
            not self.expect
            or self._is_missed
            or (self.expect == 'once' and self._heard is not None)
        ):
            return
        timeline = self.node.timeline
        silent = timeline.now - (started if self._heard is None else self._heard)
        if silent >= SILENCE and timeline.polled - self.heard_wall >= SILENCE_WALL:
            self._is_missed = True
            wanted = ' or '.join(name.rpartition('/')[2] for name in self.types)
            cure = f'check the topic name, and that something publishes {wanted} on it'
            if self._placed:
                cure = 'its stamps are ahead of the clock; stamp it with the same clock'
            self.node.warn(f'nothing has come on {self.name} for {silent:.0f} s; {cure}')

    def _note(self, due: list[Delivery]) -> list[Delivery]:
        self._heard, self.heard_wall, self._is_missed = due[-1].time, due[-1].wall, False
        return due

    def _take(self, reader: Reader) -> None:
        only_echoes = self.local_outlets and reader.publisher_count() <= self.local_outlets
        decode = DECODERS.get(self.type_name) if self.lean else None
        batch = reader.take_decoded(decode) if decode else reader.take()
        if only_echoes:
            return
        if len(batch) >= self.depth > 1 and self._has_taken:
            self.node.warn(
                f'the queue of {self.depth} messages on {self.name} overflowed, so some were lost; '
                'publish it less often, or slow the simulation'
            )
        if reader.unreadable:
            reader.unreadable = 0
            self.node.warn(f'skipped a message on {self.name} that is not valid; fix its publisher')
        self._has_taken = True
        self._unplaced += batch

    def _place(self, message: Any, arrival: float, wall: int) -> None:
        when = self.stamp(message)
        if when is None:
            when = arrival
        elif not abs(when - arrival) < OTHER_CLOCK:
            when = arrival
            self.node.warn(
                f'the stamps on {self.name} are from another clock, so arrival times are used; '
                'give its publisher the same use_sim_time as this node'
            )
        placed = self._placed
        if placed and placed[-1].time > when + REWIND:
            # What waits far ahead of this message is left over from before a reset.
            now = self.node.timeline.now
            while placed and placed[-1].time > max(when + REWIND, now):
                placed.pop()
        placed.append(Delivery(when, wall, self, message))

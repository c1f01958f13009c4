"""Following the logbooks of the running batteries, and judging them together."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sim_power.config.names import clean_namespace
from sim_power.core.notices import Notice, as_json
from sim_power.ros.watch.span import WatchedSpan
from sim_power.system.logbook import TOPIC, LogbookEntry

if TYPE_CHECKING:
    from sim_power.ros.watch.graph import GraphReader

POLL = 0.02  # s; all times here but `duration` are of the wall clock
DISCOVERY = 2.5  # in which the other batteries of a running system turn up
QUIET = 3.0  # a living battery is heard sooner than this


def in_natural_order(topic: str) -> str:
    """The sort key that puts r2 before r10."""
    return re.sub(r'\d+', lambda digits: digits[0].zfill(9), topic)


class Watch:
    """`robot` is a namespace or a battery node's full name."""

    def __init__(
        self,
        graph: GraphReader,
        robot: str | None = None,
        timeout: float = math.inf,
        duration: float = math.inf,
    ) -> None:
        self.graph = graph
        self.latest: dict[str, LogbookEntry] = {}  # of every battery, by state topic
        self.spans: dict[str, WatchedSpan] = {}  # of those that were asked for
        self.on_entry: Callable[[WatchedSpan], None] = lambda span: None
        self.now = self._began = time.monotonic()  # `now` is when it last polled
        self._robot = None if robot is None else clean_namespace(robot)
        self._timeout, self._duration = timeout, duration
        self._heard: dict[str, float] = {}
        self._moved: dict[str, float] = {}  # when its time last passed, or still could
        self._unreadable = False
        self._first_heard = math.inf

    def rest(self, seconds: float = POLL) -> None:
        time.sleep(seconds)
        self.poll()

    def poll(self) -> None:
        """Take what has come, and give up on the batteries that will tell no more."""
        now = self.now = time.monotonic()
        for text in self.graph.take_entries():
            try:
                entry = LogbookEntry.decode(text)
            except ValueError:
                self._unreadable = True
            else:
                self._read(entry)
        has_clock = bool(self.graph.publishers('/clock'))
        for topic, span in self._running().items():
            if has_clock or not span.last.identity.sim_time:
                self._moved[topic] = now
            if now - self._heard[topic] > self._timeout:
                self._give_up(span)
            elif self._heard[topic] - self._moved[topic] > self._timeout:
                span.fault = (
                    f'lost its /clock after {span.duration:.1f} s, so no more time can pass; '
                    'check that the simulator and its bridge are running'
                )

    def _running(self) -> dict[str, WatchedSpan]:
        return {topic: span for topic, span in self.spans.items() if not span.is_over}

    def _read(self, entry: LogbookEntry) -> None:
        topic, now = entry.identity.topic, self.now
        self.latest[topic], span = entry, self.spans.get(topic)
        if not self._is_asked_for(entry.identity.node) or (span and span.is_over):
            return
        if span is None or entry.snapshot.time_s != span.last.snapshot.time_s:
            self._moved[topic] = now
        if span:
            span.add(entry)
        else:
            self._first_heard = min(self._first_heard, now)
            span = self.spans[topic] = WatchedSpan(entry, self._time_left())
        self._heard[topic] = now
        if not span.fault:
            self.on_entry(span)

    def _is_asked_for(self, name: str) -> bool:
        return self._robot in (None, name, name.rpartition('/')[0])

    def pack_topics(self) -> set[str]:
        return {t for entry in self.latest.values() for t in entry.identity.pack_topics.values()}

    def _bank_of_named_pack(self) -> str:
        """Return the bank's node, if what was asked for is the node or the topic of a pack."""
        for bank in (entry.identity for entry in self.latest.values()):
            for name, topic in bank.pack_topics.items():
                if self._robot in (topic, f'{bank.node.rpartition("/")[0]}/{name}'):
                    return bank.node
        return ''

    def _time_left(self) -> float:
        """Return how long to watch a new battery. One that starts late ends with the others."""
        left = [span.wanted - span.duration for span in self._running().values()]
        return max(left) if left and self.now - self._first_heard > DISCOVERY else self._duration

    def _give_up(self, span: WatchedSpan) -> None:
        span.fault = (
            f'fell silent after {span.duration:.1f} s, so its figures end there; '
            'check that the battery is running, with reporting true'
        )

    @property
    def has_found_all(self) -> bool:
        """Whether there is no point in waiting for another battery."""
        if not self.spans:
            return self.now - self._began > self._timeout or bool(self._bank_of_named_pack())
        waited = self.now - self._first_heard
        return waited > DISCOVERY and (waited > self._timeout or not self._unheard()[0])

    @property
    def is_over(self) -> bool:
        return not self._running() and self.has_found_all

    def catch_up(self) -> list[WatchedSpan]:
        """Wait for a new entry from each battery, and return those that sent none."""
        self.poll()
        began = self.now
        while late := [span for t, span in self._running().items() if self._heard[t] <= began]:
            if self.now - began > QUIET:
                break
            self.rest()
        return late

    def stop(self) -> None:
        """End early. A battery that is stopped at the same moment has not fallen silent."""
        stopped = time.monotonic()
        for span in self.catch_up():
            if stopped - self._heard[span.topic] > QUIET:
                self._give_up(span)
            else:
                span.has_stopped = True

    def verdict(self, reserve: float | None, dockings: int) -> tuple[dict[str, Any], list[Notice]]:
        """Return the JSON of `monitor`, and its notices but for the faults, which are failures."""
        failures, notices = self.failures(), self._notices(reserve)
        spans = sorted(self.spans.values(), key=lambda span: in_natural_order(span.topic))
        for span in spans:
            failures += span.failures(reserve, dockings)
            if self._duration < math.inf and not span.is_over:
                failures.append(
                    f'{span.topic} was watched for only {span.duration:.1f} of the '
                    f'{self._duration:g} s asked for'
                )
        faults = [fault for span in spans for fault in span.faults()]
        result = {'passed': not failures, 'failures': failures, **as_json(faults + notices)}
        return result | {'batteries': {span.topic: span.figures() for span in spans}}, notices

    def failures(self) -> list[str]:
        """Return what is wrong with the watch as a whole."""
        unheard, foreign = self._unheard()
        hint = 'check that /clock is published if it has use_sim_time, and that reporting is true'
        if self.spans:
            return [f'{topic} was never heard; {hint}' for topic in unheard]
        if bank := self._bank_of_named_pack():
            return [f'{self._robot} is a pack of a bank, which is judged as a whole; give {bank}']
        if self.latest:
            names = ', '.join(sorted(entry.identity.node for entry in self.latest.values())[:10])
            hint = f'none is in {self._robot or "/"}; give the namespace or the name of: {names}'
        elif unheard:
            hint = f'{unheard[0]} has a publisher, so {hint}'
        elif foreign:
            hint = f"{foreign[0]} is not published by sim_power's battery; run one"
        else:
            hint = f'start one on ROS_DOMAIN_ID {self.graph.domain_id}, or wait longer'
        return [f'no battery was heard: {hint}']

    def _notices(self, reserve: float | None) -> list[Notice]:
        found = [notice for span in self.spans.values() for notice in span.notices()]
        unheard, foreign = self._unheard()
        # The packs of a bank that is unheard cannot be told from another driver's topics.
        for topic in foreign if self.spans and not unheard else ():
            text = f"{topic} is not judged, as it is not from sim_power's battery"
            found.append(Notice('battery_not_judged', topic, text))
        if self._unreadable:
            text, fix = f'a message on {TOPIC} was skipped', 'run one version of sim_power'
            found.append(Notice('logbook_unreadable', TOPIC, text, fix))
        for topic in (t for t, span in self.spans.items() if span.cutoff and reserve is None):
            text = f'give --reserve 0 to make the cut-off of {topic} a failure'
            found.append(Notice('cutoff_not_judged', topic, text))
        return found

    def _unheard(self) -> tuple[list[str], list[str]]:
        """Return the BatteryState topics that no entry has named: our batteries', and others'."""
        known, batteries = {*self.latest, *self.pack_topics()}, self.graph.publishers(TOPIC)
        ours: list[str] = []
        foreign: list[str] = []
        for topic in self.graph.state_topics():
            for node in [] if topic in known else self.graph.publishers(topic)[:1]:
                # A minimal graph's node is in no robot's namespace, but its topics are.
                if self._is_asked_for(topic) or (self._robot and self._is_asked_for(node)):
                    (ours if node in batteries else foreign).append(topic)
        return ours, foreign

"""A node's inputs: each a DDS reader, emptied in batches into its stream and on to its handler."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sim_power.core.errors import USER_ERRORS, InputError, raised
from sim_power.core.inputs import PartInput
from sim_power.core.messages import BadMessage
from sim_power.core.notices import Notice
from sim_power.core.parts import Listener
from sim_power.core.silence import SILENCE, Silence, Wait
from sim_power.core.timing import SECOND, WITNESSES, Delivery, Stream, deliver
from sim_power.ros.runtime.cdr import DECODERS
from sim_power.ros.runtime.clock import LiveClock
from sim_power.ros.runtime.dds import Reader, TypeClash, qos, require_type_support
from sim_power.ros.runtime.message_types import can_be_large, message_class

DEPTH = 4000
SERIALIZED_DEPTH = 200  # an IMU at 1 kHz must outlast a slow pass
BULK_DEPTH = 10  # and a camera must not fill the memory
SILENCE_WALL = 2 * SECOND  # for a silence too, since discovery does not speed up with the clock
LATE_WALL = SECOND  # for which a message of a fast simulation may be on its way
MOST_SKIPPED = 0.02  # of a topic's messages


def type_clash(topic: str, action: str) -> Notice:
    text = f'cannot {action}, as this process uses it with another type'
    return Notice('type_clash', topic, text, 'give one of the two another topic')


class Subscription:
    """`node` is the PowerNode that owns it, whose clock and warnings it uses."""

    def __init__(self, node: Any, source: PartInput) -> None:
        self.node, self.source = node, source
        self.types = source.type_names
        self.name: str = node.resolve(source.topic)
        self.reader: Reader | None = None
        self.on_open: Callable[[str], None] | None = None  # told which of the types it reads
        self.local_publishers = 0  # those in this process that hand their messages over directly
        self.type_name = ''
        self.is_serialized = False  # whether its type is not listed, and so comes as bytes
        self.depth = 1 if source.latest_only else DEPTH
        self._uninstalled: set[str] = set()
        self._is_lenient = self._has_taken = self._is_handed = self._exists = False
        self._clock: LiveClock | None = None
        self._stream: Stream
        self._discovered = time.time_ns() + SILENCE_WALL  # by when a running publisher is found
        self._silence = Silence(source, self.name, node, 0.0)
        self.restart(node.clock.now)
        self._taken: list[tuple[Any, int]] = []
        if not self.is_flexible:
            self.open(self.types[0])

    @property
    def is_flexible(self) -> bool:
        """Whether the graph decides its type."""
        return len(self.types) > 1 or self.source.any_type

    @property
    def is_occasional(self) -> bool:
        """Whether it may well stay silent, and can wait for another thread to notice a message."""
        return not (self.is_flexible or self.source.required or self.source.urgent)

    @property
    def is_connected(self) -> bool:
        return bool(self.reader and self.reader.publisher_count())

    @property
    def has_come(self) -> bool:
        return self._silence.has_come

    def accepts(self, type_name: str) -> bool:
        """Tell whether it can be opened with a type. One that is not installed gets one warning."""
        if type_name in self.types:
            return True
        if not self.source.any_type or type_name in self._uninstalled:
            return False
        try:
            require_type_support(message_class(type_name))
        except InputError as error:
            self._uninstalled.add(type_name)
            text = f'cannot read it, as {error}'
            self.node.warn(Notice('unknown_message_type', self.name, text))
            return False
        return True

    def types_instead_of(self, type_name: str) -> tuple[str, ...]:
        """Return what a publisher should send in place of a type, or nothing if that will do."""
        if not self.source.any_type:
            return () if type_name in self.types else self.types
        is_second = self.is_connected and type_name != self.type_name
        return (self.type_name,) if is_second else ()

    def open(self, type_name: str) -> None:
        self.close()
        if self.source.any_type and type_name != self.type_name:
            self._change_type(type_name)
        strict = not self._is_lenient
        profile = qos(self.depth, reliable=strict, latched=strict and self.source.latched)
        try:
            address = self.node.address(self.source.topic)
            self.reader = Reader(self.node.ros, message_class(type_name), address, profile)
            self.type_name = type_name
        except TypeClash:
            self.node.warn(type_clash(self.name, f'read it as {type_name}'))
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

    def hand_over(self, message: Any, clock: LiveClock) -> None:
        """Accept a message without DDS, from a node of this process that runs on `clock`."""
        self._is_handed = True
        if clock is self.node.clock:
            self._stream.place_at(message, clock.polled, clock.now)
        else:
            self._stream.place(message, time.time_ns(), clock.now, self.node.clock)

    def due(self) -> list[Delivery]:
        """Return the messages whose time has come."""
        if self.reader and not self.reader.is_idle:
            self._take(self.reader)
        elif not (self._has_taken or self._is_handed):
            return []
        clock, stream = self.node.clock, self._stream
        batch, self._taken = self._taken, []
        if self.source.urgent:
            due = [Delivery(clock.now, wall, stream, message) for message, wall in batch]
        else:
            for message, wall in batch:
                if not clock.is_known_at(wall):
                    self._taken.append((message, wall))
                else:
                    stream.place(message, wall, clock.at(wall), clock)
            due = stream.due(clock.now + 1e-9, clock)
        return due

    def restart(self, start: float) -> None:
        node, source = self.node, self.source
        if self._clock is node.clock:
            self._stream.restart()
        else:  # what it has learnt of the stamps was by another clock
            handled = replace(source, handler=self._handle)
            self._clock, self._stream = node.clock, Stream(handled, self.name, node.warn, 2 * DEPTH)
        is_kept = self._silence.has_come and (source.lasting or source.urgent)
        self._silence.restart(start)
        self._silence.heard = start if is_kept else -math.inf
        self._awaited = (math.nan, 0)  # from when a message is awaited, and from what wall time
        self._late = 0.0  # the seconds for which its first message was
        self._used = self._skipped = 0
        self._why_skipped = ''

    def _handle(self, message: Any, time: float) -> None:
        silence = self._silence
        try:
            if self.source.handler(message, time) is False:
                return
        except (BadMessage, InputError) as error:
            self._skipped, self._why_skipped = self._skipped + 1, str(error)
            raise
        except USER_ERRORS as error:
            text = f'cannot count {self.name}, as {raised(error)}'
            self._fault(Notice('device_failed', self.name, text, 'correct it there'))
            return
        self._used += 1
        if self._used <= WITNESSES or time - silence.heard > SILENCE:
            self._check_loss(time)
        silence.heard = time

    def _check_loss(self, time: float) -> None:
        """A stream that begins late has cost nothing if it shows a robot that is still at rest."""
        silence, part = self._silence, self.node.part
        if not (self.source.steady and self.node.config.kind.device):
            return
        silent, text = time - silence.since, ''
        if not silence.has_come:
            self._late = silent if self.node.wall > self._discovered else 0.0
        elif silent > silence.limit:
            text = f'stopped for {silent:.0f} s'
        elif self._used <= WITNESSES and self._late > silence.limit and part.is_drawing:
            text = f'began {self._late:.0f} s late, with the robot at work'
        if text:
            text = f'{self.name} {text}, and that time is not counted'
            fix = 'keep it published throughout, and reset the battery'
            self._fault(Notice('input_missing', self.name, text, fix))

    def _fault(self, notice: Notice) -> None:
        if self.is_needed:
            self.node.warn(notice)

    @property
    def is_needed(self) -> bool:
        return bool(self.node.part.listens_from < math.inf)

    def waits(self) -> Iterator[Wait]:
        source, silence, clock = self.source, self._silence, self.node.clock
        if self._skipped > MOST_SKIPPED * (self._used + self._skipped) and self._feeds_a_figure:
            text = f'{self._skipped:,} of {self._used + self._skipped:,} messages were skipped'
            yield Wait(Notice('messages_skipped', self.name, text, self._why_skipped))
        since = silence.since
        if since == math.inf or source.reports_silence or self._uninstalled:
            return
        if source.is_command and self._topic_exists():
            return
        if since != self._awaited[0]:
            self._awaited = since, clock.polled
        waited = clock.polled - self._awaited[1]
        is_overdue = clock.now - since >= silence.limit and waited >= SILENCE_WALL
        is_late = silence.is_in_doubt(clock.now) and (waited >= LATE_WALL or not silence.has_come)
        if is_overdue or is_late:
            yield Wait(silence.notice(clock.now, self._how_to_get_it()), is_overdue)

    @property
    def _feeds_a_figure(self) -> bool:
        """A command that writes a parameter is only refused, and a gate only passes less on."""
        return self.is_needed and not (self.source.lasting or self.source.urgent)

    def _topic_exists(self) -> bool:
        """Tell whether it has ever had a publisher, or a subscriber in another process."""
        if not self._exists:
            ros, own = self.node.ros, self.node.process.topics.readers_of(self.name)
            self._exists = ros.count_publishers(self.name) or ros.count_subscribers(self.name) > own
        return self._exists

    def _how_to_get_it(self) -> str:
        if self._stream.waiting:
            return 'its stamps are ahead of the clock; stamp it with the same clock'
        wanted = ' or '.join(name.rpartition('/')[2] for name in self.types)
        fix = 'check the topic name, and that something publishes '
        fix += f'{"messages" if self.source.any_type else wanted} on it'
        return fix + (', or set enabled to false' if self.node.config.kind.device else '')

    def _change_type(self, type_name: str) -> None:
        self.type_name, self.is_serialized = type_name, type_name not in self.types
        self._taken = []  # bytes of the old type would pass for the new one
        self.depth = DEPTH
        if self.is_serialized:
            self.depth = BULK_DEPTH if can_be_large(message_class(type_name)) else SERIALIZED_DEPTH

    def _take(self, reader: Reader) -> None:
        only_echoes = self.local_publishers and reader.publisher_count() <= self.local_publishers
        decode = DECODERS.get(self.type_name) if self.source.common_fields else None
        batch = reader.take_decoded(decode) if decode else reader.take(self.is_serialized)
        if only_echoes:
            return
        if len(batch) >= self.depth > 1 and self._has_taken and not self.source.pooled:
            text = f'the queue of {self.depth} messages overflowed, so some were lost'
            fix = 'publish it less often, or slow the simulation'
            if self.source.urgent:
                self._fault(Notice('gate_overflow', self.name, text, fix))
            else:
                self._fault(Notice('queue_overflow', self.name, text, fix))
        if reader.unreadable:
            self._skipped, self._why_skipped = (
                self._skipped + reader.unreadable,
                'fix its publisher',
            )
            reader.unreadable = 0
            text = 'skipped a message that is not valid'
            self.node.warn(Notice('skipped_message', self.name, text, 'fix its publisher'))
        self._has_taken = True
        self._taken += batch


def subscribe(node: Any, sources: Sequence[PartInput]) -> list[Subscription]:
    subscriptions = [Subscription(node, source) for source in sources]
    for subscription in subscriptions:
        node.process.topics.add_subscription(subscription)
    return subscriptions


def pump(subscriptions: Sequence[Subscription]) -> bool:
    """Hand the messages whose time has come to their handlers, and tell whether there were any."""
    if deliveries := [delivery for each in subscriptions for delivery in each.due()]:
        deliver(deliveries, _skip)
    return bool(deliveries)


def _skip(stream: Stream, why: str) -> None:
    stream.warn(Notice('skipped_message', stream.name, f'skipped a message{why}'))


class SharedInputs:
    """A listener that serves a whole process, on the clock of the node that first asked for it."""

    def __init__(self, node: Any, listener: Listener) -> None:
        self.listener = listener
        self._node = node
        self._subscriptions = subscribe(node, listener.inputs())
        self._run: object = None
        self._pumped = 0

    def refresh(self) -> None:
        clock = self._node.clock
        if self._run != (clock, clock.epoch):
            self._run = (clock, clock.epoch)
            for subscription in self._subscriptions:
                subscription.restart(clock.start)
            self.listener.begin(clock.start)
        if self._pumped != clock.polled:
            self._pumped = clock.polled
            pump(self._subscriptions)

"""One file of a bag, read through rosbags and held to its own counts.

rosbags' AnyReader is not used, as it refuses a bag for the definition of a type that nobody reads,
or for two versions of one type. Each file gets the reader that AnyReader would give it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from sim_power.core.messages import TF
from sim_power.logs.libraries import blaming, needing

Key = tuple[str, str]  # a topic and its type
Decode = Callable[[bytes], Any]
RENAMED = {'tf/msg/tfMessage': TF}  # the same fields, from before tf2


def key_of(topic: str, type_name: str) -> Key:
    """A topic may be recorded with no slash, and playing it puts it in the root namespace."""
    return '/' + topic.removeprefix('/'), RENAMED.get(type_name, type_name)


class Storage(ABC):
    """It yields all that it counts, or raises InputError."""

    ros_version: ClassVar[int]
    repair: ClassVar[str]  # the tool that mends such a file

    def __init__(self, path: Path, reader: Any) -> None:
        self._path, self._reader = path, reader
        self._keys = {each.id: key_of(each.topic, each.msgtype) for each in reader.connections}
        self.counts: Counter[Key] = Counter()
        for connection in reader.connections:
            self.counts[self._keys[connection.id]] += connection.msgcount
        self.first, self.last = int(reader.start_time), int(reader.end_time) - 1  # ns
        if self.counts.total() != reader.message_count:
            raise ValueError(
                f'it counts {reader.message_count:,} messages, its topics {self.counts.total():,}'
            )

    @classmethod
    @contextmanager
    def reading(cls, path: Path) -> Iterator[None]:
        fix = f'if it is damaged or cut short, copy it again, or mend it with {cls.repair}'
        with blaming(path, 'bag', fix), needing('rosbags', path):
            yield

    def messages(self, wanted: Collection[Key], stride: int = 1) -> Iterator[tuple[Key, int, Any]]:
        """Yield topic and type, when it was recorded, and the message, earliest first."""
        if not (chosen := self._chosen(wanted)):
            return  # rosbags would take that for all
        found, previous = dict.fromkeys(wanted, 0), self.first
        with self.reading(self._path):
            decoders = {each.id: self._decoder(each) for each in chosen if each.msgcount}
            for connection, nanoseconds, data in self._serialized(chosen):
                if not previous <= nanoseconds <= self.last:
                    raise ValueError('the times of its messages disagree with its index')
                key, previous = self._keys[connection.id], nanoseconds
                found[key] += 1
                if not (found[key] - 1) % stride:
                    yield key, nanoseconds, decoders[connection.id](data)
            # rosbags passes over what it does not recognize, such as a page of zeros.
            for key, count in found.items():
                if count != self.counts[key]:
                    raise ValueError(
                        f'it counts {self.counts[key]:,} messages on {key[0]} but yields {count:,}'
                    )

    def stored_times(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int]]:
        """Yield topic and type, and when it was recorded, in the order of the file."""
        if chosen := self._chosen(wanted):
            keys = {each.id: self._keys[each.id] for each in chosen}
            with self.reading(self._path):
                rows = self._as_written(chosen)
                yield from ((keys[number], int(time)) for number, time in rows if number in keys)

    def _chosen(self, wanted: Collection[Key]) -> list[Any]:
        return [c for c in self._reader.connections if self._keys[c.id] in wanted]

    @abstractmethod
    def _decoder(self, connection: Any) -> Decode: ...

    @abstractmethod
    def _serialized(self, chosen: Sequence[Any]) -> Iterable[tuple[Any, int, bytes]]: ...

    @abstractmethod
    def _as_written(self, chosen: Sequence[Any]) -> Iterable[tuple[int, int]]:
        """Return each message's connection number and time."""

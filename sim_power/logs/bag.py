"""Reading a ROS 2 bag through rosbags."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim_power.errors import InputError

MAX_MESSAGES = 20_000_000  # of the topics that are read at once
MAX_METADATA_BYTES = 2**22
SUFFIXES = ('.mcap', '.db3', '.bag')


def is_bag(path: str | Path) -> bool:
    path = Path(path)
    return path.suffix.lower() in SUFFIXES or path.name == 'metadata.yaml' or path.is_dir()


class Bag:
    def __init__(self, source: str, reader: Any, store: Any) -> None:
        self.source, self._reader, self._store = source, reader, store
        self.connections = [c for c in reader.connections if c.msgcount]
        self.types: dict[str, set[str]] = {}
        for connection in self.connections:
            self.types.setdefault(connection.topic, set()).add(connection.msgtype)
        if not self.connections:
            raise InputError(f'{source}: holds no messages; record it again')
        self.start = reader.start_time / 1e9
        self.duration: int = reader.end_time - 1 - reader.start_time  # ns

    def topics_of(self, type_name: str) -> list[str]:
        return sorted(topic for topic, types in self.types.items() if type_name in types)

    def count(self, topic: str) -> int:
        return sum(c.msgcount for c in self.connections if c.topic == topic)

    def messages(self, wanted: Collection[tuple[str, str]]) -> Iterator[tuple[Any, int, Any]]:
        """Yield topic and type, nanoseconds into the recording, and message, as recorded."""
        chosen = [c for c in self.connections if (c.topic, c.msgtype) in wanted]
        if sum(c.msgcount for c in chosen) > MAX_MESSAGES:
            raise InputError(
                f'{self.source}: has more than the limit of {MAX_MESSAGES:,} messages to read; '
                'split it with ros2 bag convert'
            )
        if not chosen:
            return
        start, decode = self._reader.start_time, self._store.deserialize_cdr
        with _blaming(self.source):
            for connection in chosen:
                self._learn(connection)
            for connection, nanoseconds, data in self._reader.messages(chosen):
                key = (connection.topic, connection.msgtype)
                yield key, nanoseconds - start, decode(data, connection.msgtype)

    def _learn(self, connection: Any) -> None:
        """Take a type that is not a standard one from the bag's own definition."""
        from rosbags.typesys import get_types_from_msg

        if connection.msgtype not in self._store.fielddefs:
            found = get_types_from_msg(connection.msgdef.data, connection.msgtype)
            known = self._store.fielddefs
            self._store.register({name: d for name, d in found.items() if name not in known})


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    # A damaged bag surfaces as the errors of rosbags, SQLite, YAML, struct or a decompressor.
    try:
        yield
    except Exception as error:
        raise InputError(
            f'{source}: not a readable bag ({str(error)[:200] or type(error).__name__}); '
            'if its recording was cut short, mend it with ros2 bag reindex or mcap recover'
        ) from None


@contextmanager
def open_bag(path: str | Path) -> Iterator[Bag]:
    place = Path(path).parent if Path(path).name == 'metadata.yaml' else Path(path)
    metadata = place / 'metadata.yaml'
    if not place.exists():
        raise InputError(f'{path}: cannot be read (No such file or directory); check the path')
    if place.is_dir() and not metadata.is_file():
        raise InputError(
            f'{path}: a folder with no metadata.yaml; name a CSV file, a bag, or its .mcap or .db3'
        )
    if place.is_dir() and metadata.stat().st_size > MAX_METADATA_BYTES:
        raise InputError(f'{metadata}: larger than the limit of 4 MiB; name the .mcap or .db3')
    if place.is_file() and place.suffix.lower() == '.bag':
        raise InputError(f'{path}: a ROS 1 bag; turn it into a ROS 2 bag with rosbags-convert')
    try:
        from rosbags.rosbag2 import Reader
        from rosbags.typesys import Stores, get_typestore
    except ImportError:
        raise InputError(f'{path}: reading a bag needs rosbags; run pip install rosbags') from None
    with _blaming(str(path)):
        reader = Reader(place)
        reader.open()
    try:
        yield Bag(str(path), reader, get_typestore(Stores.ROS2_JAZZY))
    finally:
        reader.close()

"""One MCAP or SQLite file of a ROS 2 bag, which may be compressed."""

from __future__ import annotations

import heapq
import shutil
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from sim_power.core.errors import InputError, printable
from sim_power.core.scratch import scratch_folder
from sim_power.logs.bags.storage import Decode, Storage
from sim_power.logs.libraries import unreadable

SUFFIX_BY_MAGIC = {b'\x89MCA': '.mcap', b'SQLi': '.db3'}
ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'


class Types:
    """The message types of a bag, which its files share."""

    @cached_property
    def store(self) -> Any:
        from rosbags.typesys import Stores, get_typestore

        return get_typestore(Stores.ROS2_JAZZY)

    def decoder(self, type_name: str, definition: str) -> Decode:
        """A type that is not a standard one is taken from the bag's own definition."""
        from rosbags.typesys import get_types_from_msg

        store = self.store
        if type_name not in store.fielddefs:
            found = get_types_from_msg(definition, type_name)
            store.register({name: d for name, d in found.items() if name not in store.fielddefs})
        kind = store.get_msgdef(type_name)
        by_header = {b'\0\0': kind.deserialize_cdr_be, b'\0\1': kind.deserialize_cdr_le}

        def decode(data: bytes) -> Any:
            """Spare bytes may follow a message, as rclpy's serialize_message leaves them."""
            data = _zstd().decompress(data) if data[:4] == ZSTD_MAGIC else data
            if not (read := by_header.get(data[:2])):
                raise ValueError(f'a message of {type_name} is not in CDR')
            return read(data[4:], 0, kind.cls, store)[0]

        return decode


class Ros2Storage(Storage):
    ros_version, repair = 2, "mcap recover or sqlite3's .recover"

    def __init__(self, path: Path, reader: Any, types: Types) -> None:
        super().__init__(path, reader)
        self._types = types


class McapStorage(Ros2Storage):
    def _decoder(self, connection: Any) -> Decode:
        definition = connection.msgdef.data
        if connection.msgtype not in self._types.store.fielddefs and not definition:
            raise _undefined(self._path, connection)
        return self._types.decoder(connection.msgtype, definition)

    def _serialized(self, chosen: Sequence[Any]) -> Iterator[Any]:
        file = self._reader.storage
        if file.chunks:
            yield from file.messages(chosen)
            return
        # With no index the messages are as they were written, which may be out of order.
        times = np.fromiter((time for _, time in self._as_written(chosen)), np.int64)
        waiting: list[tuple[int, int, Any]] = []
        earliest_to_come = np.minimum.accumulate(times[::-1])[::-1]
        for number, message in enumerate(file.messages_scan(chosen)):
            while waiting and waiting[0][0] <= earliest_to_come[number]:
                yield heapq.heappop(waiting)[2]
            heapq.heappush(waiting, (message[1], number, message))
        yield from (message for _, _, message in sorted(waiting))

    def _as_written(self, chosen: Sequence[Any]) -> Any:
        messages = self._reader.storage.messages_scan(chosen)
        return ((each.id, nanoseconds) for each, nanoseconds, _ in messages)


class _Schemas(dict[int, Any]):
    """rosbags fails on a whole file for one type whose definition the recorder did not find."""

    def __setitem__(self, key: int, schema: Any) -> None:
        is_known = schema.encoding in ('ros2msg', 'ros2idl')
        super().__setitem__(key, schema if is_known else schema._replace(encoding='ros2msg'))


class SqliteStorage(Ros2Storage):
    """It is queried directly, as rosbags fails on any topic whose type has no definition."""

    def __init__(self, path: Path, database: sqlite3.Connection, types: Types) -> None:
        self._query = database.execute
        topics = self._query(
            'SELECT topics.id, name, type, COUNT(messages.id) FROM topics '
            'LEFT JOIN messages ON topics.id = topic_id GROUP BY topics.id'
        )
        first, last, count = self._query(
            'SELECT MIN(timestamp), MAX(timestamp), COUNT(*) FROM messages'
        ).fetchone()
        about = SimpleNamespace(
            connections=[_Topic(*row) for row in topics],
            start_time=first or 0,
            end_time=(last or 0) + 1,
            message_count=count,
        )
        super().__init__(path, about, types)

    def _decoder(self, connection: Any) -> Decode:
        name, definition = connection.msgtype, ''
        if name not in self._types.store.fielddefs:
            with suppress(sqlite3.OperationalError, TypeError):  # no such table, or no such row
                (definition,) = self._query(
                    'SELECT encoded_message_definition FROM message_definitions '
                    'WHERE topic_type = ?',
                    (name,),
                ).fetchone()
            if not definition:
                raise _undefined(self._path, connection)
        return self._types.decoder(name, definition)

    def _serialized(self, chosen: Sequence[Any]) -> Any:
        topics = {each.id: each for each in chosen}
        rows = self._query(
            'SELECT topic_id, timestamp, data FROM messages '
            f'WHERE topic_id IN ({",".join("?" * len(topics))}) ORDER BY timestamp',
            list(topics),
        )
        return ((topics[number], nanoseconds, data) for number, nanoseconds, data in rows)

    def _as_written(self, chosen: Sequence[Any]) -> Any:
        return self._query('SELECT topic_id, timestamp FROM messages ORDER BY id')


class _Topic(NamedTuple):
    id: int
    topic: str
    msgtype: str
    msgcount: int


def _undefined(path: Path, connection: Any) -> InputError:
    return InputError(
        f'{path}: has no definition of {printable(connection.msgtype)}, the type of '
        f'{printable(connection.topic)}; rewrite it with ros2 bag convert where that type is '
        'installed'
    )


@contextmanager
def open_ros2(path: Path, types: Types) -> Iterator[Ros2Storage]:
    storage: Ros2Storage
    with ExitStack() as stack:
        with Ros2Storage.reading(path):
            from rosbags.rosbag2 import Reader, ReaderError

            plain = stack.enter_context(_plain_file(path))
            if plain.suffix == '.db3':
                database = sqlite3.connect(f'{plain.as_uri()}?immutable=1', uri=True)
                storage = SqliteStorage(path, stack.enter_context(closing(database)), types)
            else:
                reader: Any = Reader(plain)
                reader.storage.schemas = _Schemas()
                try:
                    storage = McapStorage(path, stack.enter_context(reader), types)
                except ReaderError as error:
                    raise ValueError(str(error).replace(str(plain), path.name)) from None
        yield storage


@contextmanager
def _plain_file(path: Path) -> Iterator[Path]:
    """Yield the file unpacked, and with the suffix that its content calls for."""
    with ExitStack() as stack:
        is_packed = _magic(path) == ZSTD_MAGIC
        try:
            plain = stack.enter_context(scratch_folder()) / 'storage'
            if is_packed:
                with _zstd().open(path) as packed, plain.open('wb') as file:
                    shutil.copyfileobj(packed, file)
            else:
                plain.symlink_to(path.resolve())
        except OSError as error:
            raise InputError(
                f'{path}: cannot be opened in the temporary folder ({error.strerror}); '
                'set TMPDIR to a writable folder with room for it'
            ) from None
        if not (suffix := SUFFIX_BY_MAGIC.get(_magic(plain))):
            raise ValueError('it starts as neither an MCAP nor an SQLite file does')
        yield plain.rename(plain.with_suffix(suffix))


def _magic(path: Path) -> bytes:
    try:
        with path.open('rb') as file:
            return file.read(4)
    except OSError as error:
        raise unreadable(path, error) from None


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd

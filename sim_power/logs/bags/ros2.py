"""One MCAP or SQLite file of a ROS 2 bag, read through rosbags and held to its own counts."""

from __future__ import annotations

import shutil
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from sim_power.core.errors import InputError
from sim_power.core.scratch import scratch_folder
from sim_power.logs.bags.metadata import Key, key_of
from sim_power.logs.bags.storage import blaming

SUFFIX_BY_MAGIC = {b'\x89MCA': '.mcap', b'SQLi': '.db3'}
ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'
REPAIR = "mcap recover or sqlite3's .recover"


class Types:
    """The message types of a bag, which its files share."""

    @cached_property
    def store(self) -> Any:
        from rosbags.typesys import Stores, get_typestore

        return get_typestore(Stores.ROS2_JAZZY)

    def learn(self, type_name: str, definition: str) -> None:
        """Take a type that is not a standard one from the bag's own definition."""
        from rosbags.typesys import get_types_from_msg

        known = self.store.fielddefs
        if type_name not in known:
            found = get_types_from_msg(definition, type_name)
            self.store.register({name: d for name, d in found.items() if name not in known})


class Ros2Storage:
    ros_version = 2

    def __init__(self, path: Path, reader: Any, types: Types) -> None:
        self.path, self._reader, self._types = path, reader, types
        self._keys = {c.id: key_of(c.topic, c.msgtype) for c in reader.connections}
        self._definitions = {c.msgtype: c.msgdef.data for c in reader.connections}
        self.counts: Counter[Key] = Counter()
        for connection in reader.connections:
            self.counts[self._keys[connection.id]] += connection.msgcount
        self.first, self.last = int(reader.start_time), int(reader.end_time) - 1  # ns
        if self.counts.total() != reader.message_count:
            raise ValueError(
                f'it counts {reader.message_count:,} messages, its topics {self.counts.total():,}'
            )

    def messages(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int, Any]]:
        chosen = [c for c in self._reader.connections if self._keys[c.id] in wanted]
        if not chosen:
            return  # rosbags would take that for all
        found, previous = dict.fromkeys(wanted, 0), self.first
        with blaming(self.path, REPAIR):
            for key in wanted:
                if self.counts[key]:
                    self._types.learn(key[1], self._definitions[key[1]])
            decode = self._types.store.deserialize_cdr
            for connection, nanoseconds, data in self._reader.messages(chosen):
                if not previous <= nanoseconds <= self.last:
                    raise ValueError('the times of its messages disagree with its index')
                key, previous = self._keys[connection.id], nanoseconds
                found[key] += 1
                plain = _zstd().decompress(data) if data[:4] == ZSTD_MAGIC else data
                yield key, nanoseconds, decode(plain, key[1])
            # rosbags passes over what it does not recognize, such as a page of zeros.
            for key, count in found.items():
                if count != self.counts[key]:
                    raise ValueError(
                        f'it counts {self.counts[key]:,} messages on {key[0]} but yields {count:,}'
                    )

    def stored_times(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int]]:
        chosen = [c for c in self._reader.connections if self._keys[c.id] in wanted]
        keys, file = {c.id: self._keys[c.id] for c in chosen}, self._reader.storage
        with blaming(self.path, REPAIR):
            if self._reader.path.suffix == '.db3':
                rows = file.dbconn.execute('SELECT topic_id, timestamp FROM messages ORDER BY id')
            else:
                rows = ((c.id, nanoseconds) for c, nanoseconds, _ in file.messages_scan(chosen))
            yield from ((keys[number], int(time)) for number, time in rows if number in keys)


@contextmanager
def open_ros2(path: Path, types: Types) -> Iterator[Ros2Storage]:
    with ExitStack() as stack:
        with blaming(path, REPAIR):
            from rosbags.rosbag2 import Reader, ReaderError

            plain = stack.enter_context(_plain_file(path))
            try:
                reader = stack.enter_context(Reader(plain))
            except ReaderError as error:
                raise ValueError(str(error).replace(str(plain), path.name)) from None
            storage = Ros2Storage(path, reader, types)
        yield storage


@contextmanager
def _plain_file(path: Path) -> Iterator[Path]:
    """Yield the file unpacked, and under a plain name, as rosbags puts it in a URI unescaped."""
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
        raise InputError(f'{path}: cannot be read ({error.strerror}); check the path') from None


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd

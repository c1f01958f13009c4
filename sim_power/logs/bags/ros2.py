"""One MCAP or SQLite file of a ROS 2 bag, which may be compressed."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from sim_power.core.errors import InputError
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

    def learn(self, type_name: str, definition: str) -> None:
        """Take a type that is not a standard one from the bag's own definition."""
        from rosbags.typesys import get_types_from_msg

        known = self.store.fielddefs
        if type_name not in known:
            found = get_types_from_msg(definition, type_name)
            self.store.register({name: d for name, d in found.items() if name not in known})


class Ros2Storage(Storage):
    ros_version, repair = 2, "mcap recover or sqlite3's .recover"

    def __init__(self, path: Path, reader: Any, types: Types) -> None:
        super().__init__(path, reader)
        self._types = types

    def _decoder(self, connection: Any) -> Decode:
        self._types.learn(name := connection.msgtype, connection.msgdef.data)
        decode = self._types.store.deserialize_cdr
        return lambda data: decode(
            _zstd().decompress(data) if data[:4] == ZSTD_MAGIC else data, name
        )

    def _serialized(self, chosen: Sequence[Any]) -> Any:
        return self._reader.messages(chosen)

    def _as_written(self, chosen: Sequence[Any]) -> Any:
        file = self._reader.storage
        if self._reader.path.suffix == '.db3':
            return file.dbconn.execute('SELECT topic_id, timestamp FROM messages ORDER BY id')
        return ((each.id, nanoseconds) for each, nanoseconds, _ in file.messages_scan(chosen))


@contextmanager
def open_ros2(path: Path, types: Types) -> Iterator[Ros2Storage]:
    with ExitStack() as stack:
        with Ros2Storage.reading(path):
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
        raise unreadable(path, error) from None


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd

"""One MCAP or SQLite file of a bag, read through rosbags and held to its own counts."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from sim_power.errors import InputError
from sim_power.logs.bag_metadata import Key, key_of
from sim_power.scratch import scratch_folder

SUFFIX_BY_MAGIC = {b'\x89MCA': '.mcap', b'SQLi': '.db3'}
ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'


class Storage:
    def __init__(self, path: Path, reader: Any) -> None:
        self.path, self._reader = path, reader
        self._keys = {c.id: key_of(c.topic, c.msgtype) for c in reader.connections}
        self.definitions: dict[str, str] = {c.msgtype: c.msgdef.data for c in reader.connections}
        self.counts: Counter[Key] = Counter()
        for connection in reader.connections:
            self.counts[self._keys[connection.id]] += connection.msgcount
        self.first, self.last = int(reader.start_time), int(reader.end_time) - 1  # ns
        if self.counts.total() != reader.message_count:
            raise ValueError(
                f'it counts {reader.message_count:,} messages, its topics {self.counts.total():,}'
            )

    def messages(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int, bytes]]:
        """Yield topic and type, when it was recorded, and the serialized message."""
        chosen = [c for c in self._reader.connections if self._keys[c.id] in wanted]
        if not chosen:
            return  # rosbags would take that for all
        found, previous = dict.fromkeys(wanted, 0), self.first
        with blaming(self.path):
            for connection, nanoseconds, data in self._reader.messages(chosen):
                if not previous <= nanoseconds <= self.last:
                    raise ValueError('the times of its messages disagree with its index')
                key, previous = self._keys[connection.id], nanoseconds
                found[key] += 1
                yield key, nanoseconds, _zstd().decompress(data) if data[:4] == ZSTD_MAGIC else data
            # rosbags passes over what it does not recognize, such as a page of zeros.
            for key, count in found.items():
                if count != self.counts[key]:
                    raise ValueError(
                        f'it counts {self.counts[key]:,} messages on {key[0]} but yields {count:,}'
                    )

    def stored_times(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int]]:
        """Yield topic and type, and when it was recorded, in the order of the file."""
        chosen = [c for c in self._reader.connections if self._keys[c.id] in wanted]
        keys, file = {c.id: self._keys[c.id] for c in chosen}, self._reader.storage
        with blaming(self.path):
            if self._reader.path.suffix == '.db3':
                rows = file.dbconn.execute('SELECT topic_id, timestamp FROM messages ORDER BY id')
            else:
                rows = ((c.id, nanoseconds) for c, nanoseconds, _ in file.messages_scan(chosen))
            yield from ((keys[number], int(time)) for number, time in rows if number in keys)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    # A damaged file surfaces as the errors of rosbags, SQLite, YAML, struct or a decompressor.
    try:
        yield
    except InputError:
        raise
    except ImportError:
        raise InputError(
            f'{path}: reading a bag needs rosbags; run pip install rosbags --upgrade'
        ) from None
    except Exception as error:
        raise InputError(
            f'{path}: not a readable bag ({str(error)[:200] or type(error).__name__}); '
            'if it is damaged or cut short, copy it again, or mend it with mcap recover or '
            "sqlite3's .recover"
        ) from None


@contextmanager
def open_storage(path: Path) -> Iterator[Storage]:
    with ExitStack() as stack:
        with blaming(path):
            from rosbags.rosbag2 import Reader, ReaderError

            plain = stack.enter_context(_plain_file(path))
            try:
                reader = stack.enter_context(Reader(plain))
            except ReaderError as error:
                raise ValueError(str(error).replace(str(plain), path.name)) from None
            storage = Storage(path, reader)
        yield storage


@contextmanager
def _plain_file(path: Path) -> Iterator[Path]:
    """Yield the file unpacked, and under a plain name, as rosbags puts it in a URI unescaped."""
    with ExitStack() as stack:
        is_packed = _magic(path) == ZSTD_MAGIC
        try:
            plain = stack.enter_context(scratch_folder(tempfile.gettempdir())) / 'storage'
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
        from backports import zstd  # rosbags requires it
    return zstd

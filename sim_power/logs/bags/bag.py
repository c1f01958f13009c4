"""Reading a bag: all that was recorded on the topics that are asked for, or a refusal.

The files say what a ROS 2 bag holds, and its metadata only what it should hold. rosbags' own reader
of folders trusts the metadata, and silently drops a topic whose QoS differs there.
"""

from __future__ import annotations

import heapq
import os
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import yaml

from sim_power.core.errors import InputError
from sim_power.core.files import read_text
from sim_power.core.notices import Notices
from sim_power.core.outputs import BAG_FILE
from sim_power.core.outputs import BAG_METADATA as NAME
from sim_power.logs.bags.ros1 import open_ros1
from sim_power.logs.bags.ros2 import Types, open_ros2
from sim_power.logs.bags.storage import Key, Storage, key_of
from sim_power.logs.libraries import unreadable
from sim_power.logs.profile import Floats

MAX_MESSAGES = 20_000_000  # of the topics that are read at once
MAX_BYTES = 2**22  # of the metadata
REINDEX = f'move {NAME} away and run ros2 bag reindex'
SAME_DURATION = 0.001  # the share by which the metadata's duration may differ from the files'
ROS1_ENDINGS = ('.bag', '.bag.active')  # rosbag reindex leaves the name as it was
REPORTS = 200  # of progress in a pass

T = TypeVar('T')


def is_bag(path: str | Path) -> bool:
    path = Path(path)
    is_named_so = BAG_FILE.fullmatch(path.name) or path.name.lower().endswith(ROS1_ENDINGS)
    return bool(is_named_so) or path.name == NAME or path.is_dir()


@dataclass(frozen=True)
class Metadata:
    files: list[Path]
    counts: Counter[Key]
    duration: int  # ns


class Bag:
    def __init__(self, source: str, storages: Sequence[Storage], metadata: Metadata | None) -> None:
        self.source = source
        self.notices = Notices()  # with no subject: whoever reads the bag names it
        self.on_progress: Callable[[float], None] | None = None  # told the share of each pass
        self._storages = [storage for storage in storages if storage.counts.total()]
        self._held: Counter[Key] = sum((storage.counts for storage in storages), Counter())
        self._recorded = self._held | metadata.counts if metadata else self._held
        self.types: dict[str, set[str]] = {}
        # A topic is listed even if nothing was said on it.
        listed = (storage.counts for storage in storages)
        for topic, type_name in chain(*listed, metadata.counts if metadata else ()):
            self.types.setdefault(topic, set()).add(type_name)
        if not self._storages:
            self._require_whole(self._recorded)
            raise InputError(f'{source}: holds no messages; record it again')
        self.is_split = len(self._storages) > 1
        self.ros_version = self._storages[0].ros_version
        self._first = min(storage.first for storage in self._storages)
        self.start = self._first / 1e9
        self.duration: int = max(storage.last for storage in self._storages) - self._first  # ns
        if metadata and abs(metadata.duration - self.duration) > SAME_DURATION * self.duration:
            self._require_whole(self._recorded)  # a loss on any topic can shorten the run

    def topics_of(self, type_name: str) -> list[str]:
        """Return the topics on which messages of a type were recorded."""
        return sorted(topic for topic, kind in self._recorded if kind == type_name)

    def count(self, topic: str) -> int:
        return sum(count for key, count in self._held.items() if key[0] == topic)

    def messages(self, wanted: Collection[Key], stride: int = 1) -> Iterator[tuple[Any, int, Any]]:
        """Yield topic and type, nanoseconds into the recording, and message, as recorded.

        Some damage shows only after the last message, so read to the end. One message in
        every `stride` is decoded.
        """
        self._require_whole(wanted)
        if sum(self._held[key] for key in wanted) > MAX_MESSAGES:
            raise InputError(
                f'{self.source}: has more than the limit of {MAX_MESSAGES:,} messages to read; '
                'split it with ros2 bag convert'
            )
        files = (storage.messages(wanted, stride) for storage in self._storages)
        merged = heapq.merge(*files, key=itemgetter(1))
        for key, nanoseconds, message in self._reported(merged, wanted):
            yield key, nanoseconds - self._first, message

    def stored_times(self, wanted: Collection[Key]) -> dict[Key, Floats]:
        """Return the seconds into the recording of each topic's messages, in the order written."""
        times = {key: array('d') for key in wanted}
        stored = chain.from_iterable(storage.stored_times(times) for storage in self._storages)
        for key, nanoseconds in self._reported(stored, wanted):
            times[key].append((nanoseconds - self._first) / 1e9)
        return {key: np.frombuffer(values) for key, values in times.items()}

    def _reported(self, items: Iterable[T], wanted: Collection[Key]) -> Iterator[T]:
        total = max(sum(self._held[key] for key in wanted), 1)
        stride = total // REPORTS + 1
        for done, item in enumerate(items):
            if self.on_progress and not done % stride:
                self.on_progress(min(done / total, 1.0))
            yield item

    def _require_whole(self, keys: Collection[Key]) -> None:
        for key in keys:
            if self._held[key] < self._recorded[key]:
                raise InputError(
                    f'{self.source}: holds {self._held[key]:,} of the {self._recorded[key]:,} '
                    f'messages that {NAME} counts on {key[0]}; copy it again, or to use what is '
                    f'left, {REINDEX}'
                )


@contextmanager
def open_bag(path: str | Path) -> Iterator[Bag]:
    place = Path(path).parent if Path(path).name == NAME else Path(path)
    if place.name.lower().endswith(ROS1_ENDINGS) and not os.path.isdir(place):
        with open_ros1(place) as storage:
            yield Bag(str(path), [storage], None)
        return
    try:
        place.stat()
        files, metadata = _in_folder(place) if place.is_dir() else _lone_file(place)
    except OSError as error:
        raise unreadable(path, error) from None
    with ExitStack() as stack:
        types = Types()
        storages = [stack.enter_context(open_ros2(file, types)) for file in files]
        yield Bag(str(path), storages, metadata)


def _in_folder(folder: Path) -> tuple[list[Path], Metadata | None]:
    """Return the files to read, and the metadata that they must live up to."""
    metadata = _read_metadata(folder)
    for file in metadata.files:
        if not file.is_file():
            raise InputError(
                f'{folder}: {file.name} is missing; copy the bag again, or to use what is left, '
                f'{REINDEX}'
            )
    listed = set(map(_stem, metadata.files))
    for file in sorted(folder.iterdir()):
        if _stem(file) and _stem(file) not in listed and not file.name.startswith('.'):
            raise InputError(
                f'{folder}: {file.name} is not listed in {NAME}; if it is part of the recording, '
                f'{REINDEX}, and otherwise move it out of the folder'
            )
    return metadata.files, metadata


def _lone_file(file: Path) -> tuple[list[Path], Metadata | None]:
    metadata = None
    with suppress(InputError):  # naming the file is the way round a bad metadata.yaml
        metadata = _read_metadata(file.parent)
    stems = [_stem(listed) for listed in metadata.files] if metadata else []
    if stems == [_stem(file)]:
        return [file], metadata
    log = file.with_name(f'{file.name}-wal')
    if log.is_file() and log.stat().st_size:
        raise InputError(
            f'{file}: its last messages are still in {log.name}; stop the recorder, or if it '
            'crashed, run PRAGMA wal_checkpoint on the file in sqlite3'
        )
    if _stem(file) in stems:
        raise InputError(
            f'{file}: is only one of the {len(stems)} files of a recording; name their folder, or '
            'to run this part alone, copy it out of the folder'
        )
    return [file], None


def _read_metadata(folder: Path) -> Metadata:
    path = folder / NAME
    if not path.is_file():
        raise InputError(
            f'{folder}: a folder with no {NAME}; name a CSV file, a bag, or its .mcap or .db3'
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f'{path}: larger than the limit of 4 MiB; name the .mcap or .db3')
    try:
        # Every value stays text, so that a file may be called 2026-01-31 or a topic `on`.
        about = yaml.load(read_text(path, MAX_BYTES), yaml.BaseLoader)[
            'rosbag2_bagfile_information'
        ]
        counts: Counter[Key] = Counter()
        for entry in about['topics_with_message_count']:
            topic = entry['topic_metadata']
            counts[key_of(topic['name'], topic['type'])] += int(entry['message_count'])
        # Old versions put the folder's name first.
        files = dict.fromkeys(folder / Path(name).name for name in about['relative_file_paths'])
        return Metadata(list(files), counts, int(about['duration']['nanoseconds']))
    except (yaml.YAMLError, RecursionError, KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f'{path}: not readable as the metadata of a bag; {REINDEX}') from None


def _stem(file: Path) -> str | None:
    """Return the name that a storage file has whether it is compressed or not."""
    match = BAG_FILE.fullmatch(file.name)
    return match[1] if match else None

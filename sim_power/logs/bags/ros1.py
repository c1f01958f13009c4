"""A ROS 1 bag: its messages, decoded by its own definitions as ROS 2's types of that name."""

from __future__ import annotations

import copy
import heapq
import math
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.messages import TF
from sim_power.logs.bags.storage import Decode, Storage
from sim_power.logs.libraries import unreadable

MAX_MESSAGES = 10_000_000  # on all topics, as rosbags holds the whole index in memory
REWRITE = 'rosbag filter IN.bag OUT.bag True'
HEADER_BYTES = 4096  # the bag's own header is padded to this
# What the start of a bag may show, and what to do then.
UNREADABLE = {
    rb'^#ROS(BAG|RECORD) V1': f'a bag in format 1, not 2.0; convert it with {REWRITE}',
    rb'^(?!#ROSBAG V2\.0\n)': 'does not start as a ROS 1 bag does; copy it again, or if it is '
    'another kind of file, give it its own suffix',
    rb'[^\x0a]\0\0\0encryptor=': 'is encrypted; run rosbag decrypt on it',
    rb'index_pos=\0{8}': 'has no index, as its recorder never closed it; stop the recorder, or if '
    'it crashed, run rosbag reindex on the bag',
}
IS_MESSAGE, IS_CONNECTION = b'\x04\0\0\0op=\x02', b'\x04\0\0\0op=\x07'  # fields of a header
# What Noetic added, with the values that mean "not measured".
ADDED: dict[str, dict[str, Any]] = {
    'sensor_msgs/msg/BatteryState': {
        'temperature': math.nan,
        'cell_temperature': np.empty(0, np.float32),
    }
}
# The types that this package reads by ROS 2's field names, as the starts of their names.
RELIED_ON = (
    'geometry_msgs/',
    'nav_msgs/msg/Odometry',
    'rosgraph_msgs/msg/Clock',
    'sensor_msgs/msg/BatteryState',
    'sensor_msgs/msg/Imu',
    'sensor_msgs/msg/JointState',
    'sensor_msgs/msg/Temperature',
    'std_msgs/msg/Bool',
    'std_msgs/msg/Float',
    'std_msgs/msg/Header',
    'std_msgs/msg/String',
    TF,
)


class Ros1Storage(Storage):
    ros_version, repair = 1, 'rosbag reindex'

    def __init__(self, path: Path, reader: Any) -> None:
        super().__init__(path, reader)
        # They set the length of the run, so both of the file's accounts of them must agree.
        ends = [index[end].time for index in reader.indexes.values() if index for end in (0, -1)]
        if ends and (min(ends), max(ends)) != (self.first, self.last):
            raise ValueError('the times of its messages disagree with its index')

    def _decoder(self, connection: Any) -> Decode:
        return decoder(self._keys[connection.id][1], connection.msgdef.data)

    def _serialized(self, chosen: Sequence[Any]) -> Any:
        # rosbags keeps one chunk, so where topics are stored one after another it would unpack a
        # chunk for each message. It also orders equal times by connection, and not as written.
        unpack = lru_cache(len(chosen))(self._unpacked)
        view = copy.copy(self._reader)
        view.current_chunk = -1, BytesIO()
        view.chunks = {
            place: chunk._replace(datasize=0, decompressor=partial(unpack, chunk))
            for place, chunk in view.chunks.items()
        }
        entries = heapq.merge(*(view.indexes[each.id] for each in chosen), key=tuple)
        view.indexes = {chosen[0].id: entries}
        return view.messages(chosen[:1])

    def _unpacked(self, chunk: Any, _: bytes) -> bytes:
        """A plain chunk has no checksum, but damage in a message shows in the record after it."""
        self._reader.bio.seek(chunk.datapos)
        data: bytes = chunk.decompressor(self._reader.bio.read(chunk.datasize))
        at, length = 0, struct.Struct('<I').unpack_from
        while at < len(data):
            header = data[at : (at := at + 4 + length(data, at)[0])]
            if IS_MESSAGE not in header and IS_CONNECTION not in header:
                raise ValueError('a chunk holds something other than messages')
            at += 4 + length(data, at)[0]
        return data

    def _as_written(self, chosen: Sequence[Any]) -> Iterator[tuple[int, int]]:
        for key in dict.fromkeys(self._keys[each.id] for each in chosen):
            numbers = [each.id for each in chosen if self._keys[each.id] == key]
            entries = chain.from_iterable(self._reader.indexes[number] for number in numbers)
            for entry in sorted(entries, key=lambda entry: entry.chunk_pos << 32 | entry.offset):
                yield numbers[0], entry.time


@contextmanager
def open_ros1(path: Path) -> Iterator[Ros1Storage]:
    try:
        with path.open('rb') as file:
            head = file.read(HEADER_BYTES)
    except OSError as error:
        raise unreadable(path, error) from None
    for pattern, problem in UNREADABLE.items():
        if re.search(pattern, head):
            raise InputError(f'{path}: {problem}')
    with ExitStack() as stack:
        with Ros1Storage.reading(path):
            from rosbags.rosbag1 import Reader

            reader = Reader(path)
            chunks = _ChunkList(path, reader)
            storage = Ros1Storage(path, stack.enter_context(reader))
            if storage.counts.total() and chunks.end != path.stat().st_size:
                raise ValueError('its index contradicts itself')
        yield storage


class _ChunkList:
    """Watches rosbags read the list that ends a bag, before it loads each chunk's index."""

    def __init__(self, path: Path, reader: Any) -> None:
        self._path, self._reader, self._read = path, reader, reader.read_chunk_info
        self._messages = self.end = 0
        reader.read_chunk_info = self._next

    def _next(self) -> Any:
        info, self.end = self._read(), self._reader.bio.tell()
        self._messages += sum(info.connection_counts.values())
        if self._messages > MAX_MESSAGES:
            raise InputError(
                f'{self._path}: counts over the limit of {MAX_MESSAGES:,} messages for a ROS 1 '
                'bag; keep only the topics or the time that you need, with rosbag filter'
            )
        return info


@lru_cache(maxsize=64)
def decoder(type_name: str, definition: str) -> Decode:
    """Each definition gets a store of its own, as two publishers may differ in theirs."""
    from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    try:
        if not definition.strip():  # a publisher need not send one
            definition = get_typestore(Stores.ROS1_NOETIC).generate_msgdef(type_name)[0]
        types = get_types_from_msg(definition, type_name)
        store.register(types)
        store.get_msgdef(type_name)
    except (TypesysError, KeyError):
        raise ValueError(f'its definition of {type_name} is incomplete') from None
    standard = get_typestore(Stores.ROS2_JAZZY).fielddefs
    for name in types.keys() & standard.keys():
        fields = dict(types[name][1])
        for field, kind in standard[name][1]:
            if field not in fields and field in ADDED.get(name, ()):
                setattr(store.types[name], field, ADDED[name][field])
            elif fields.get(field) != kind and name.startswith(RELIED_ON):
                raise ValueError(f'its definition of {name} lacks the standard {field}')
    return partial(store.deserialize_ros1, typename=type_name)

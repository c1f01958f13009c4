"""A ROS 1 bag as a Storage: its messages under ROS 2's names, in the order of their times."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.core.errors import InputError
from sim_power.logs.bags.metadata import Key, key_of
from sim_power.logs.bags.ros1_file import REPAIR, REWRITE, Ros1File, Times
from sim_power.logs.bags.ros1_types import RENAMED, decoder
from sim_power.logs.bags.storage import blaming

MAX_WAITING_BYTES = 200_000_000  # of messages whose chunks overlap in time
OVERHEAD = 200  # bytes that Python needs for a waiting message, besides its own


class Ros1Storage:
    ros_version = 1

    def __init__(self, path: Path, file: Ros1File) -> None:
        self._path, self._file = path, file
        self._keys = {
            number: key_of(each.topic, RENAMED.get(each.msgtype, each.msgtype))
            for number, each in file.connections.items()
        }
        self.counts: Counter[Key] = Counter(dict.fromkeys(self._keys.values(), 0))
        starts, ends = [], []
        for chunk in file.chunks:
            for number, count in chunk.connection_counts.items():
                self.counts[self._keys[number]] += count
            times = np.concatenate([times for times, _ in file.entries(chunk).values()])
            starts.append(int(times.min()))
            ends.append(int(times.max()))
        self._starts = starts
        self.first, self.last = min(starts, default=0), max(ends, default=0)
        # They set the length of the run, so both of the file's accounts of them must agree.
        first = min((chunk.start_time for chunk in file.chunks), default=0)
        last = max((chunk.end_time - 1 for chunk in file.chunks), default=0)
        if (first, last) != (self.first, self.last):
            raise ValueError('the times of its messages disagree with its index')

    def messages(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int, Any]]:
        decoders: dict[int, Any] = {}
        with blaming(self._path, REPAIR):
            for time, number, data in self._in_time_order(self._connections_of(wanted)):
                key = self._keys[number]
                if number not in decoders:
                    decoders[number] = decoder(key[1], self._file.connections[number].msgdef.data)
                yield key, time, decoders[number](data)

    def stored_times(self, wanted: Collection[Key]) -> Iterator[tuple[Key, int]]:
        chosen = self._connections_of(wanted)
        with blaming(self._path, REPAIR):
            for chunk in self._file.chunks:
                topics: dict[Key, list[tuple[Times, Times]]] = defaultdict(list)
                for number, entries in self._file.entries(chunk).items():
                    if number in chosen:
                        topics[self._keys[number]].append(entries)
                for key, connections in topics.items():
                    times, offsets = np.concatenate(connections, axis=1)
                    yield from zip(repeat(key), times[offsets.argsort()].tolist())

    def _connections_of(self, wanted: Collection[Key]) -> set[int]:
        return {number for number, key in self._keys.items() if key in wanted}

    def _in_time_order(self, chosen: set[int]) -> Iterator[tuple[int, int, bytes]]:
        """Read each chunk once, when its time comes. Equal times keep the order of the file."""
        chunks = sorted(zip(self._starts, self._file.chunks, strict=True))
        waiting: list[tuple[int, int, int, int, bytes]] = []
        size = 0
        for start, chunk in (*chunks, (math.inf, None)):
            while waiting and waiting[0][0] < start:
                time, _, _, number, data = heapq.heappop(waiting)
                size -= len(data) + OVERHEAD
                yield time, number, data
            if chunk is None or chosen.isdisjoint(chunk.connection_counts):
                continue
            for place, (time, number, data) in enumerate(self._file.messages(chunk, chosen)):
                heapq.heappush(waiting, (time, chunk.pos, place, number, data))
                size += len(data) + OVERHEAD
            if size > MAX_WAITING_BYTES:
                raise InputError(
                    f'{self._path}: is stored so far out of time order that sorting it takes over '
                    f'the limit of {MAX_WAITING_BYTES // 10**6} MB; sort it with {REWRITE}'
                )


@contextmanager
def open_ros1(path: Path) -> Iterator[Ros1Storage]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open('rb'))
        except OSError as error:
            raise InputError(f'{path}: cannot be read ({error.strerror}); check the path') from None
        with blaming(path, REPAIR):
            storage = Ros1Storage(path, Ros1File(path, file))
        yield storage

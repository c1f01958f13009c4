"""The chunks of a ROS 1 bag, each held to what the bag's index says of it.

rosbags parses the headers, but its own loop over the messages is not used. That loads the whole
index into memory, unpacks a chunk anew for each message where chunks overlap in time, and forgets
the order in which they were written, which shows a world reset.
"""

from __future__ import annotations

import bz2
import os
import struct
from collections.abc import Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from sim_power.core.errors import InputError

MAX_MESSAGES = 10_000_000  # on all topics
MAX_INDEX_BYTES = 2**25  # of the list of connections and chunks that ends the file
MAX_CHUNK_BYTES = 2**27  # unpacked; the recorder ends a chunk at 768 KiB
PIECE_BYTES = 2**21  # that are unpacked at once
MAGIC = b'#ROSBAG V2.0\n'
HEADER_BYTES = 4096  # the bag's own header is padded to this, and a chunk's is shorter
ENTRY = np.dtype([('sec', '<u4'), ('nanosec', '<u4'), ('offset', '<u4')])
ENTRIES_HEADER_BYTES = 55
# How three fields of a record's header start. Writers put them in any order.
IS_MESSAGE, CONNECTION, TIME = b'\x04\0\0\0op=\x02', b'\x09\0\0\0conn=', b'\x0d\0\0\0time='
IS_CONNECTION = b'\x04\0\0\0op=\x07'
REPAIR = 'rosbag reindex'
REWRITE = 'rosbag filter IN.bag OUT.bag True'
THIN_OUT = 'keep only the topics or the time that you need, with rosbag filter'

Times = NDArray[np.int64]  # ns
_length, _time = struct.Struct('<I').unpack_from, struct.Struct('<II').unpack_from


class Ros1File:
    """`connections` and `chunks` are rosbags' Connection and ChunkInfo, in the file's order."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        from rosbags.rosbag1 import reader

        self._path, self._file, self._format = path, file, reader
        header = self._bag_header()
        parser = reader.Reader(path)
        parser.bio = index = BytesIO(self._index(header.get_uint64('index_pos')))
        try:
            connections = [parser.read_connection() for _ in range(header.get_uint32('conn_count'))]
            chunks = [parser.read_chunk_info() for _ in range(header.get_uint32('chunk_count'))]
        except reader.ReaderError:
            raise ValueError('its index is incomplete') from None
        self.connections: dict[int, Any] = {each.id: each for each in connections}
        self.chunks: list[Any] = sorted(chunk for chunk in chunks if chunk.connection_counts)
        named = {number for chunk in chunks for number in chunk.connection_counts}
        has_repeats = len({chunk.pos for chunk in chunks}) < len(chunks)
        if index.read(1) or has_repeats or not named <= self.connections.keys():
            raise ValueError('its index contradicts itself')
        if (total := sum(sum(c.connection_counts.values()) for c in chunks)) > MAX_MESSAGES:
            raise InputError(
                f'{path}: counts {total:,} messages, over the limit of {MAX_MESSAGES:,} for a '
                f'ROS 1 bag; {THIN_OUT}'
            )

    def entries(self, chunk: Any) -> dict[int, tuple[Times, Times]]:
        """Return by connection the times of a chunk's messages, and where they are in it."""
        self._file.seek(self._chunk_header(chunk)[1], os.SEEK_CUR)
        found = {}
        for _ in chunk.connection_counts:
            start = BytesIO(self._file.read(ENTRIES_HEADER_BYTES))
            header = self._format.Header.read(start, self._format.RecordType.IDXDATA)
            number, count = header.get_uint32('conn'), header.get_uint32('count')
            if number in found or count != chunk.connection_counts.get(number):
                raise ValueError('its index contradicts itself')
            rows = np.frombuffer(self._file.read(count * ENTRY.itemsize), ENTRY, count)
            times = rows['sec'].astype(np.int64) * 10**9 + rows['nanosec']
            found[number] = times, rows['offset'].astype(np.int64)
        return found

    def messages(self, chunk: Any, wanted: Collection[int]) -> list[tuple[int, int, bytes]]:
        """Return time, connection and bytes of a chunk's messages, in the order written."""
        by_bytes = {number.to_bytes(4, 'little'): number for number in wanted}
        data, found = self._unpacked(chunk), []
        times: dict[int, list[int]] = {number: [] for number in wanted}
        for header, start, end in _message_records(data):
            if (number := by_bytes.get(header.partition(CONNECTION)[2][:4])) is not None:
                seconds, nanoseconds = _time(header.partition(TIME)[2])
                times[number].append(time := seconds * 10**9 + nanoseconds)
                found.append((time, number, data[start:end]))
        indexed = {number: each[0].tolist() for number, each in self.entries(chunk).items()}
        if any(sorted(times[number]) != sorted(indexed.get(number, ())) for number in wanted):
            raise ValueError('its messages disagree with its index')
        return found

    def _bag_header(self) -> Any:
        magic = self._file.read(len(MAGIC))
        if magic.startswith((b'#ROSBAG V1', b'#ROSRECORD V1')):
            raise InputError(f'{self._path}: a bag in format 1, not 2.0; convert it with {REWRITE}')
        if magic != MAGIC:
            raise InputError(
                f'{self._path}: does not start as a ROS 1 bag does; copy it again, or if it is '
                'another kind of file, give it its own suffix'
            )
        start = BytesIO(self._file.read(HEADER_BYTES))
        header = self._format.Header.read(start, self._format.RecordType.BAGHEADER)
        if header.get('encryptor'):
            raise InputError(f'{self._path}: is encrypted; run rosbag decrypt on it')
        return header

    def _index(self, position: int) -> bytes:
        size = self._file.seek(0, os.SEEK_END)
        if not position:
            raise InputError(
                f'{self._path}: has no index, as its recorder never closed it; stop the recorder, '
                f'or if it crashed, run {REPAIR} on the bag'
            )
        if position > size:
            raise InputError(
                f'{self._path}: is cut off before its index; copy it again, or to use what is '
                f'left, run {REPAIR} on it'
            )
        if size - position > MAX_INDEX_BYTES:
            raise InputError(
                f'{self._path}: its list of chunks is larger than the limit of '
                f'{MAX_INDEX_BYTES // 2**20} MiB; {THIN_OUT}'
            )
        self._file.seek(position)
        return self._file.read()

    def _chunk_header(self, chunk: Any) -> tuple[Any, int]:
        """Return a chunk's header and the size of its data, and leave the file at that data."""
        self._file.seek(chunk.pos)
        start = BytesIO(self._file.read(HEADER_BYTES))
        header = self._format.Header.read(start, self._format.RecordType.CHUNK)
        (size,) = _length(start.read(4))
        self._file.seek(chunk.pos + start.tell())
        return header, size

    def _unpacked(self, chunk: Any) -> bytes:
        from lz4.frame import LZ4FrameDecompressor  # rosbags requires it

        # The header's own `size` is of no use: some writers leave it at 1.
        header, stored = self._chunk_header(chunk)
        self._require_small(stored)
        data = self._file.read(stored)
        if (compression := header.get_string('compression')) == 'none':
            return data
        unpacker = {'bz2': bz2.BZ2Decompressor, 'lz4': LZ4FrameDecompressor}[compression]()
        parts = []
        while not unpacker.eof:  # the checksum is at the end
            parts.append(unpacker.decompress(data, max_length=PIECE_BYTES))
            data = b''
            if not (parts[-1] or unpacker.eof):
                raise ValueError('a chunk ends too soon')
            self._require_small(sum(map(len, parts)))
        return b''.join(parts)

    def _require_small(self, size: int) -> None:
        if size > MAX_CHUNK_BYTES:
            raise InputError(
                f'{self._path}: has a chunk larger than the limit of {MAX_CHUNK_BYTES // 2**20} '
                f'MiB; if it is damaged, copy it again, or else {THIN_OUT}'
            )


def _message_records(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Yield each message's header, and where its bytes start and end.

    A plain chunk has no checksum. Damage that starts inside a message shows in the record after
    it, so every record is looked at, whatever its topic.
    """
    end = 0
    while end + 4 <= len(data):
        header_end = end + 4 + _length(data, end)[0]
        if header_end + 4 > len(data):
            break
        header, start = data[end + 4 : header_end], header_end + 4
        if IS_MESSAGE not in header and IS_CONNECTION not in header:
            break
        end = start + _length(data, header_end)[0]
        if IS_MESSAGE in header:
            yield header, start, end
    if end != len(data):
        raise ValueError('a chunk holds something other than messages')

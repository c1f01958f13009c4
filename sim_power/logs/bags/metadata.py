"""What a bag's metadata.yaml says was recorded, against which its files are checked."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml

from sim_power.core.errors import InputError
from sim_power.core.files import read_text
from sim_power.core.outputs import BAG_METADATA

NAME = BAG_METADATA
MAX_BYTES = 2**22
REINDEX = f'move {NAME} away and run ros2 bag reindex'

Key = tuple[str, str]  # a topic and its type


def key_of(topic: str, type_name: str) -> Key:
    """A topic may be recorded with no slash, and playing it puts it in the root namespace."""
    return '/' + topic.removeprefix('/'), type_name


@dataclass(frozen=True)
class Metadata:
    files: list[Path]
    counts: Counter[Key]
    duration: int  # ns


def read_metadata(folder: Path) -> Metadata:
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

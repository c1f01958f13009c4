"""Values given at start-up to the one node of a minimal graph, by their names there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sim_power.config.values import QOS_OVERRIDES
from sim_power.core.params.reader import Block


def spread_over_nodes(blocks: Iterable[Block], fleet: str) -> Iterator[Block]:
    """Give each ROBOT.NODE.NAME that is meant for the ROS node `fleet` to /ROBOT/NODE."""
    for block in blocks:
        # A file's wildcard block may hold another package's dotted names.
        if block.matches(fleet) and (block.lenient or not block.is_for_all):
            yield from _split(block, fleet.rpartition('/')[0])
        else:
            yield block


def _split(block: Block, namespace: str) -> Iterable[Block]:
    parts = {'': Block('/**', block.place, lenient=block.lenient)}
    for key, entry in block.entries.items():
        path, _, name = ('', '', key) if key.startswith(QOS_OVERRIDES) else key.rpartition('.')
        pattern = f'{namespace}/{path.replace(".", "/")}'
        part = parts.setdefault(path, Block(pattern, block.place, lenient=block.lenient))
        part.entries[name] = entry
    return parts.values()

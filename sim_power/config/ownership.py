"""Telling our names and blocks from those of other packages, which may share a file or a launch."""

from __future__ import annotations

import difflib
import functools
from collections.abc import Iterable, Mapping, Sequence

from sim_power.config.kinds import KINDS, Kind, installed_kinds
from sim_power.core.params.declaration import params_of
from sim_power.core.params.reader import Block

# Names that nodes of any package have, so that they never show whose a block is.
PLUMBING = frozenset(
    {
        *('kind', 'mode', 'enabled', 'exclusive', 'reporting', 'joints', 'policy', 'noise'),
        *('update_rate', 'period', 'time_scale', 'input_timeout', 'pose_timeout'),
        *('frame_id', 'base_frame', 'world_frame', 'location', 'serial_number', 'pose_source'),
        *('input_topic', 'output_topic', 'state_topic', 'tf_topic', 'wrench_topic'),
        *('cmd_vel_topic', 'odometry_topic', 'joint_states_topic', 'path_topic'),
        *('gravity', 'deadband', 'speed', 'waypoints', 'max_acceleration'),
        *('temperature', 'min_temperature', 'max_temperature'),
        *('detection_range', 'marker_frame', 'marker_height'),
        *('tolerance', 'height_tolerance', 'yaw_tolerance', 'yaw_offset'),
    }
)
# Names of ours that other packages use too, so that one under /** may be theirs.
COMMON_NAMES = PLUMBING | {
    *('preset', 'parallel', 'series', 'mass', 'inertia', 'friction', 'fluid_density', 'reserve'),
    *('present', 'gauge', 'batteries', 'power', 'area', 'consumer'),
}
OTHER = 'other'  # the kind of a block that is another package's, however much it looks like ours
# Far stricter than a suggestion after an error, as most of the names tried are not ours.
SLIP_LIKENESS = 0.8
TYPO_LIKENESS = 0.88  # for a common name, whose variants, such as odom_topic, are other packages'


def names_of(kinds: Iterable[Kind]) -> frozenset[str]:
    return frozenset(name for kind in set(kinds) for name in params_of(kind.settings_type))


@functools.lru_cache(maxsize=4096)
def slip_for(name: str, known: frozenset[str]) -> str | None:
    """Return the known name that `name` is, but for its case or a letter or two."""
    typed = name.lower()[:200]
    by_lower = {candidate.lower(): candidate for candidate in sorted(known)}
    close = difflib.get_close_matches(typed, by_lower, n=1, cutoff=SLIP_LIKENESS)
    if close and close[0] in COMMON_NAMES:
        close = difflib.get_close_matches(typed, close, cutoff=TYPO_LIKENESS)
    shuffled = [candidate for candidate in by_lower if sorted(candidate) == sorted(typed)]
    return next((by_lower[candidate] for candidate in close + shuffled), None)


class Vocabulary:
    """The names of the nodes that run, and of every kind and parameter that could."""

    def __init__(self, nodes: Mapping[str, Kind]) -> None:
        self._running = nodes

    # These wait until a block is in doubt, as they import every registered consumer.

    @functools.cached_property
    def kinds(self) -> dict[str, Kind]:
        return installed_kinds() | {kind.name: kind for kind in self._running.values()}

    @functools.cached_property
    def nodes(self) -> frozenset[str]:
        return frozenset([*self.kinds, *(name.rpartition('/')[2] for name in self._running)])

    @functools.cached_property
    def parameters(self) -> frozenset[str]:
        return names_of(self.kinds.values())

    def node_meant(self, block: Block) -> str | None:
        name = block.segments[-1]
        return name if name in self.nodes else slip_for(name, self.nodes)

    def looks_ours(self, block: Block) -> bool:
        """Tell by its name, by a kind that it mentions, or by its parameters."""
        entries = {key: entry for key, entry in block.entries.items() if key != 'use_sim_time'}
        if 'kind' in entries:
            return bool(entries['kind'].value != OTHER)
        if self.node_meant(block):
            return True
        if any(str(entry.value) in self.kinds for key, entry in entries.items() if '.' not in key):
            return True
        alike = [name for key in entries if (name := slip_for(key, self.parameters))]
        is_mostly_ours = 2 * len(alike) >= len(entries) and not PLUMBING.issuperset(alike)
        return is_mostly_ours or any(name.startswith('power_load') for name in alike)


def our_blocks(blocks: Sequence[Block]) -> list[Block]:
    """Leave out the blocks that are plainly other packages'."""
    words = Vocabulary({})
    names = {b.segments[-1] for b in blocks if 'kind' in b.entries and words.looks_ours(b)}
    names |= KINDS.keys()
    return [b for b in blocks if b.is_for_all or b.segments[-1] in names or words.looks_ours(b)]

"""Which values a node takes from the blocks that match it."""

from __future__ import annotations

from collections.abc import Iterable

from sim_power.config.kinds import Kind, installed_kinds
from sim_power.config.ownership import COMMON_NAMES
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import Param, SettingError, params_of
from sim_power.core.params.reader import Block, Entry

ROS_SWITCHES = {
    name: Param(name, False, bool, '')
    for name in ('use_sim_time', 'start_type_description_service')
}
QOS_OVERRIDES = 'qos_overrides.'


def entries_for(kind: Kind, blocks: Iterable[Block], warn: Warn) -> dict[str, Entry]:
    """Return a node's values by name. Later blocks win."""
    given: dict[str, list[tuple[Block, Entry]]] = {}
    for block in blocks:
        for key, entry in block.entries.items():
            if _is_taken(kind, block, key, warn):
                if entry.fault:
                    raise InputError(entry.fault)
                given.setdefault(key, []).append((block, entry))
    for key, (*hidden, (last_block, last)) in given.items():
        for block, entry in hidden:
            if entry.value != last.value and _is_shadowed(block, last_block):
                text = f'{key} is overridden by {last.place}, as later blocks win'
                fix = 'remove one, or move the override to the end'
                warn(Notice('overridden_value', entry.place, text, fix))
    return {key: sources[-1][1] for key, sources in given.items()}


def _is_taken(kind: Kind, block: Block, key: str, warn: Warn) -> bool:
    entry, declared = block.entries[key], params_of(kind.settings_type)
    if key.startswith(QOS_OVERRIDES):
        text = 'qos_overrides are ignored by sim_power, whose QoS is fixed'
        warn(Notice('qos_overrides_ignored', block.place, text))
        return False
    if not (block.is_for_all or block.lenient):
        return True  # so that an unknown name is refused
    if entry.fault:
        # A bare {namespace} reads as a map under the parameter's name.
        key = key.removesuffix('.namespace')
    elif block.is_for_all and key in COMMON_NAMES and (problem := _problem(kind, key, entry)):
        text = f"{problem}; it is ignored, as it may be another package's"
        warn(Notice('shared_value_ignored', entry.place, text))
        return False
    return key in declared or key in ROS_SWITCHES or key == 'kind'


def _problem(kind: Kind, key: str, entry: Entry) -> SettingError | None:
    """Return why a node could not take a value, if it has that parameter."""
    declared = params_of(kind.settings_type).get(key)
    if key == 'kind':
        declared = Param(key, '', str, '', choices=tuple(installed_kinds() | {kind.name: kind}))
    try:
        if declared:
            declared.parse(entry.value)
    except SettingError as error:
        return error
    return None


def _is_shadowed(earlier: Block, later: Block) -> bool:
    """Tell whether a value is hidden by a later block of its file that is no more specific."""

    def literals(block: Block) -> int:
        return sum('*' not in segment for segment in block.segments)

    same_file = earlier.place.rpartition(':')[0] == later.place.rpartition(':')[0] != ''
    return same_file and literals(earlier) >= literals(later)

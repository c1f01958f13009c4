"""A robot's parameter file, with a fitted pack in place of its battery's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sim_power.battery.settings import BatterySettings
from sim_power.battery.shared_settings import SharedSettings
from sim_power.config.configuration import NoNodeError, configure_system
from sim_power.config.names import named_namespaces
from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import choose_battery, namespace_for
from sim_power.core.errors import InputError
from sim_power.core.params.declaration import params_of
from sim_power.core.params.editing import block_for, span_of, with_entries
from sim_power.core.params.reader import Block, Entry, parse_blocks
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.description import NOTES, UNDONE, without_description
from sim_power.fit.cells.old_pack import LASTING, OldPack

PARAMS = params_of(BatterySettings)
OF_THE_PACK = [name for name in PARAMS if name in LASTING or name not in params_of(SharedSettings)]


class Joined(NamedTuple):
    text: str
    kept: dict[str, Any]  # of the old pack's limits and charger
    dropped: list[str]
    notices: list[str]


class RobotFile:
    """All that stands in the way of a join is refused here, before the fit."""

    def __init__(self, text: str, source: str, namespace: str | None, name: str | None) -> None:
        self._text, self._source = text, source
        blocks = parse_blocks(text, source)
        self._namespace = namespace_for(blocks, namespace, name)
        here = _batteries(blocks, [self._namespace])
        # Only a robot with figures of its own can be at odds with the fitted ones.
        figures = [b.pattern for b in blocks if not here or b.entries.keys() & OF_THE_PACK]
        spaces = [s for s in named_namespaces(blocks) if any(f'{s}/' in each for each in figures)]
        named = _batteries(blocks, spaces)
        self.battery = choose_battery(here or ([] if namespace else named), source, name)
        self.block = block_for(blocks, self.battery.full_name)
        self.pack = OldPack(self.battery)
        is_named = namespace or '/' in (name or '').strip('/')
        if is_named and self.block.matches(f'/another/{self.battery.name}'):
            raise InputError(
                f'{self.block.place}: all robots share {self.block.pattern}; to change them all, '
                f'name no robot, or else add a block for {self.battery.full_name} after it'
            )
        self._span = span_of(text, blocks, self.block)
        stated, index = _pack_entries(self.battery), blocks.index(self.block)
        earlier = (block for block in blocks[:index] if block.matches(self.battery.full_name))
        self._inherited = {key for block in earlier for key in block.entries}
        for later in blocks[index + 1 :]:
            for key in (key for key in stated if later.entries.get(key) == stated[key]):
                raise InputError(
                    f'{stated[key].place}: this {key} would override the fitted pack, as later '
                    f'blocks win; move it into {self.block.pattern}, or move its block above that'
                )
        for other in (*here, *named):
            own = {k: e for k, e in _pack_entries(other).items() if e != stated.get(k)}
            for key in own if self.block.matches(other.full_name) else ():
                raise InputError(
                    f'{own[key].place}: {other.full_name} has this {key} beside the figures of '
                    f'{self.block.pattern}, so it would get a mix of two packs; remove the line, '
                    'or give the fitted robot a block of its own and name it with --robot'
                )

    def joined(self, fitted: Mapping[str, Any], header: Sequence[str], clues: Clues) -> Joined:
        old, stated = self.battery.settings, _pack_entries(self.battery)
        kept, notices = self.pack.lasting(fitted, clues)
        new = {name: value for name, value in fitted.items() if name not in kept}
        if 'charge_voltage' in kept:
            new.pop('charge_voltage_drop', None)
        dropped = [name for name in stated if name not in new | kept]
        values = {
            n: v for n, v in kept.items() if n not in self.battery.stated or v != getattr(old, n)
        }
        # What an earlier block gives may serve other batteries too, so it is only overridden.
        undone = {name: PARAMS[name].default for name in dropped if name in self._inherited}
        values |= undone | new

        (first, last), text = self._span, self._text
        text = text[:first] + without_description(text[first:last]) + text[last:]
        block = block_for(parse_blocks(text, self._source), self.battery.full_name)
        notes = {name: [note] for name, note in NOTES.items() if name in new}
        notes |= {name: [UNDONE] for name in list(undone)[:1]} | {'capacity': list(header)}
        text = with_entries(text, block, {*dropped, *values}, values, notes)
        try:
            _batteries(parse_blocks(text, self._source), [self.battery.namespace])
        except InputError as error:
            raise InputError(
                f'{self._source}: is unchanged, as the fitted pack does not suit it: '
                f'{str(error).partition(": ")[2]}; or give -o a new file'
            ) from None
        return Joined(text, kept, dropped, notices)


def _batteries(blocks: Sequence[Block], namespaces: Sequence[str]) -> list[NodeConfig]:
    try:
        return configure_system(blocks, namespaces).of_kind('battery')
    except NoNodeError:
        return []


def _pack_entries(battery: NodeConfig) -> dict[str, Entry]:
    return {name: entry for name, entry in battery.sources.items() if name in OF_THE_PACK}

"""The parameter file that `fit` writes: a new one, or a robot's with the fitted pack in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from sim_power.battery.shared_settings import SharedSettings
from sim_power.config.configuration import NoNodeError, configure_system
from sim_power.config.names import named_namespaces
from sim_power.config.nodes import NodeConfig
from sim_power.config.robot import NoBatteryError, choose_battery, namespace_for
from sim_power.core.errors import InputError
from sim_power.core.files import read_text
from sim_power.core.marks import PARAMETER_FILE
from sim_power.core.notices import Notice
from sim_power.core.outputs import Output, is_replaceable
from sim_power.core.params.declaration import params_of
from sim_power.core.params.editing import block_for, span_of, with_entries
from sim_power.core.params.reader import MAX_BYTES, PARAMETERS, Block, Entry, parse_blocks
from sim_power.core.params.writer import WIDTH, yaml_block
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.old_pack import LASTING, PARAMS, OldPack
from sim_power.fit.cells.result import Fit

NOTES = {
    'capacity': 'One logged cell or pack: add series and parallel to scale it.',
    'resistance': 'At 25 °C, and times the factors where those follow.',
    'fitted_percentage_range': 'What the logs covered. A run well outside it gets a warning.',
    'compute_temperature': 'As it was mounted in the logs; a cell inside a pack is cooled less.',
}
UNDONE = 'These undo what an earlier block gives.'
FITTED, OPEN, ITEM = 'Fitted by sim-power fit to ', 'Not determined by the logs:', '- '

OF_THE_PACK = [name for name in PARAMS if name in LASTING or name not in params_of(SharedSettings)]


def header(fit: Fit, slow: str | None) -> list[str]:
    errors = ', '.join(f'{each.run.name} ({1e3 * each.rmse:.1f} mV RMS)' for each in fit.replays)
    ending = f', with the slow discharge {Path(slow).name}.' if slow else '.'
    return [FITTED + errors + ending, OPEN, *(ITEM + text for text in fit.undetermined)]


def new_file(fitted: Mapping[str, Any], header: Sequence[str]) -> str:
    return yaml_block('/**/battery', {'kind': 'battery', **fitted}, NOTES, header)


def _without_description(text: str) -> str:
    """Remove an earlier fit's header and notes, and keep the comments that a user added."""
    kept, above = [], ''  # the line above, if that was a header's
    for line in text.splitlines(keepends=True):
        before, is_comment, words = line.rstrip().partition('# ')
        if not is_comment or before.strip():
            words = ''
        is_wrapped = len(above) + 1 + len(words.partition(' ')[0]) > WIDTH
        goes_on = above and words and (words.startswith((OPEN, ITEM)) or is_wrapped)
        above = line.rstrip() if goes_on or words.startswith(FITTED) else ''
        if not above and words not in (*NOTES.values(), UNDONE):
            kept.append(line)
    return ''.join(kept)


class Joined(NamedTuple):
    text: str
    pattern: str  # of the block that got the pack
    kept: dict[str, Any]  # of the old pack's limits and charger
    dropped: list[str]
    notices: list[Notice]


class RobotFile:
    """A file whose blocks could not take a fitted pack is refused here, before the fit."""

    def __init__(self, text: str, source: str, namespace: str | None, name: str | None) -> None:
        self._text, self._source = text, source
        blocks = parse_blocks(text, source)
        here = _batteries(blocks, [namespace_for(blocks, namespace, name)])
        # Only a robot with figures of its own can be at odds with the fitted ones.
        figures = [b.pattern for b in blocks if not here or b.entries.keys() & OF_THE_PACK]
        spaces = [s for s in named_namespaces(blocks) if any(f'{s}/' in each for each in figures)]
        named = _batteries(blocks, spaces)
        self.battery = choose_battery(here or ([] if namespace else named), source, name)
        self.block = block_for(blocks, self.battery.full_name)
        self.pack = OldPack(self.battery)
        if namespace or '/' in (name or '').strip('/'):
            self._require_its_own_block()
        self._span, index = span_of(text, blocks, self.block), blocks.index(self.block)
        earlier = (block for block in blocks[:index] if block.matches(self.battery.full_name))
        self._inherited = {key for block in earlier for key in block.entries}
        self._refuse_overrides(blocks[index + 1 :])
        self._refuse_a_mix([*here, *named])

    def _require_its_own_block(self) -> None:
        if self.block.matches(f'/another/{self.battery.name}'):
            raise InputError(
                f'{self.block.place}: all robots share {self.block.pattern}; to change them all, '
                f'name no robot, or else add a block for {self.battery.full_name} after it'
            )

    def _refuse_overrides(self, later_blocks: Sequence[Block]) -> None:
        for later, (key, entry) in product(later_blocks, _pack_entries(self.battery).items()):
            if later.entries.get(key) == entry:
                raise InputError(
                    f'{entry.place}: this {key} would override the fitted pack, as later blocks '
                    f'win; move it into {self.block.pattern}, or move its block above that'
                )

    def _refuse_a_mix(self, batteries: Sequence[NodeConfig]) -> None:
        stated = _pack_entries(self.battery)
        for other in (each for each in batteries if self.block.matches(each.full_name)):
            for key, entry in _pack_entries(other).items():
                if entry != stated.get(key):
                    raise InputError(
                        f'{entry.place}: {other.full_name} has this {key} beside the figures of '
                        f'{self.block.pattern}, so it would get a mix of two packs; remove the '
                        'line, or give the fitted robot a block of its own and name it with --robot'
                    )

    def joined(self, fitted: Mapping[str, Any], header: Sequence[str], clues: Clues) -> Joined:
        old, stated = self.battery.settings, _pack_entries(self.battery)
        kept = self.pack.lasting(fitted, clues)
        new = {name: value for name, value in fitted.items() if name not in kept}
        if 'charge_voltage' in kept:
            new.pop('charge_voltage_drop', None)
        dropped = [name for name in stated if name not in new | kept]
        dropped += ['capacity_loss'] if old.capacity_loss else []  # the logs show it as it is
        values = {
            n: v for n, v in kept.items() if n not in self.battery.stated or v != getattr(old, n)
        }
        # What an earlier block gives may serve other batteries too, so it is only overridden.
        undone = {name: PARAMS[name].default for name in dropped if name in self._inherited}
        values |= undone | new

        (first, last), text = self._span, self._text
        text = text[:first] + _without_description(text[first:last]) + text[last:]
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
        return Joined(text, block.pattern, kept, dropped, self.pack.notices(fitted, clues))


def robot_file_at(
    path: str, namespace: str | None, name: str | None, force: bool
) -> RobotFile | None:
    """Return the robot's file at a path, or None if another file is there, or none."""
    if namespace is not None or name:
        return RobotFile(_unmarked(path), path, namespace, name)
    if is_replaceable('fit', Output(path, PARAMETER_FILE)):
        return None
    try:
        text = _unmarked(path)
    except InputError:
        return None
    try:
        # A robot's file with a slip in it is refused for that, and --force does not replace it.
        return RobotFile(text, path, None, None) if PARAMETERS in text else None
    except NoBatteryError as error:
        if force:
            return None
        raise InputError(f'{error}, or give --force to replace the whole file') from None


def _unmarked(path: str) -> str:
    return PARAMETER_FILE.unmarked(read_text(path, MAX_BYTES))


def _batteries(blocks: Sequence[Block], namespaces: Sequence[str]) -> list[NodeConfig]:
    try:
        return configure_system(blocks, namespaces).of_kind('battery')
    except NoNodeError:
        return []


def _pack_entries(battery: NodeConfig) -> dict[str, Entry]:
    return {name: entry for name, entry in battery.sources.items() if name in OF_THE_PACK}

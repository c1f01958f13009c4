"""Writing a first parameter file, and checking it as `check` would."""

from __future__ import annotations

from sim_power.config.configuration import configure_system
from sim_power.config.kinds import KINDS
from sim_power.config.nodes import SystemConfig
from sim_power.core.errors import InputError
from sim_power.core.params.declaration import SettingError, params_of
from sim_power.core.params.reader import parse_blocks
from sim_power.core.params.writer import comment, yaml_block
from sim_power.importers.sketch import Sketch
from sim_power.importers.starter import Starter


def starter_text(starter: Starter) -> str:
    lines = [*starter.about, *(f'Warning: {doubt}' for doubt in starter.doubts)]
    return '\n'.join([''.join(map(comment, lines)), *map(_block, starter.nodes)])


def starter_system(text: str, name: str) -> SystemConfig:
    return configure_system(parse_blocks(text, name))


def _block(node: Sketch) -> str:
    params = params_of(KINDS[node.kind].settings_type)
    notes = {}
    for name, figure in node.figures.items():
        try:
            params[name].parse(figure.value)
        except SettingError as error:
            raise InputError(f'{error}. The value is {figure.note}') from None
        note = f'guess: {figure.note}' if figure.is_guess else figure.note
        notes[name] = f'{params[name].unit}, {note}' if params[name].unit else note
    values = {'kind': node.kind, **node.values}
    return yaml_block(f'/**/{node.name}', values, notes, notes_beside=True)

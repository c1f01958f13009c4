"""The shipped cells and packs: each a parameter file in this folder, named after the preset."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from sim_power.errors import nearest, quoted
from sim_power.params.declaration import SettingError, Settings, params_of
from sim_power.params.reader import read_blocks

FOLDER = Path(__file__).parent

# A list that the user replaces takes with it the preset's lists that have an entry for each of its.
_FOLLOWERS = {
    'rc_resistances': ('rc_time_constants', 'rc_activations', 'rc_resistance_factors'),
    'resistance_percentages': ('resistance_factors', 'rc_resistance_factors'),
}


def preset_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob('*.yaml'))


def preset_notes(name: str) -> dict[str, str]:
    """Return the Pack, Basis and Source entries of the comment that heads a preset's file."""
    lines = (FOLDER / f'{name}.yaml').read_text(encoding='utf-8').splitlines()
    text = ' '.join(line.strip('# ') for line in takewhile(lambda line: line[0] == '#', lines))
    _, *parts = re.split(r'\b(Pack|Basis|Source): ', text)
    return {key.lower(): note.strip() for key, note in zip(parts[::2], parts[1::2], strict=True)}


@functools.cache
def preset_values(name: str) -> dict[str, Any]:
    names = preset_names()
    if name not in names:
        guess = nearest(name, names)
        fix = f'did you mean {guess}?' if guess else f'write one of {", ".join(names)}'
        raise SettingError('preset', f'{quoted(name)} is unknown; {fix}')
    (block,) = read_blocks(FOLDER / f'{name}.yaml')
    return {key: entry.value for key, entry in block.entries.items() if key != 'kind'}


def with_preset(values: Mapping[str, Any], settings_type: type[Settings]) -> Mapping[str, Any]:
    """Lay a battery's values over those of the preset that they name."""
    if not values.get('preset'):
        return values
    base = dict(preset_values(str(values['preset'])))
    if 'constant_coef' in values or 'linear_coef' in values:
        # The table would win over the line that the user asked for, so keep only its ends.
        table = [float(volts) for volts in base.pop('ocv_voltages', ())]
        if base.pop('ocv_percentages', None):
            base.update(constant_coef=table[-1], linear_coef=table[0] - table[-1])
    declared = params_of(settings_type)
    for name, followers in _FOLLOWERS.items():
        if name in values and len(declared[name].parse(values[name])) != len(base.get(name, ())):
            base = {key: value for key, value in base.items() if key not in followers}
    return {**base, **values}

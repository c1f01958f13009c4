"""The shipped cells and packs: each a parameter file in this folder, named after the preset."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim_power.errors import nearest, quoted
from sim_power.settings.blocks import read_blocks
from sim_power.settings.fields import SettingError

FOLDER = Path(__file__).parent


def preset_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob('*.yaml'))


@functools.cache
def preset_values(name: str) -> dict[str, Any]:
    names = preset_names()
    if name not in names:
        guess = nearest(name, names)
        cure = f'did you mean {guess}?' if guess else f'write one of {", ".join(names)}'
        raise SettingError('preset', f'{quoted(name)} is unknown; {cure}')
    (block,) = read_blocks(FOLDER / f'{name}.yaml')
    return {key: entry.value for key, entry in block.entries.items() if key != 'kind'}


def with_preset(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Lay a battery's values over those of the preset that they name."""
    if not values.get('preset'):
        return values
    base = dict(preset_values(str(values['preset'])))
    if 'constant_coef' in values or 'linear_coef' in values:
        # The table would win over the line that the user asked for, so keep only its ends.
        table = [float(volts) for volts in base.pop('ocv_voltages', ())]
        if base.pop('ocv_percentages', None):
            base.update(constant_coef=table[-1], linear_coef=table[0] - table[-1])
    return {**base, **values}

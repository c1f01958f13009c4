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
# Released fits whose lists have other lengths. Stored files may override those lists.
EARLIER = FOLDER / 'earlier'

# A list that the user replaces takes with it the preset's lists that have an entry for each of its.
_FOLLOWERS = {
    'rc_resistances': (
        'rc_time_constants',
        'rc_activations',
        'rc_resistance_factors',
        'butler_volmer_voltage',
    ),
    'diffusion_gains': ('diffusion_time_constants',),
    'resistance_percentages': ('resistance_factors', 'rc_resistance_factors'),
}


@functools.cache
def preset_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob('*.yaml'))


def preset_notes(name: str) -> dict[str, str]:
    """Return the Pack, Basis and Source entries of the comment that heads a preset's file."""
    lines = (FOLDER / f'{name}.yaml').read_text(encoding='utf-8').splitlines()
    text = ' '.join(line.strip('# ') for line in takewhile(lambda line: line[0] == '#', lines))
    _, *parts = re.split(r'\b(Pack|Basis|Source): ', text)
    return {key.lower(): note.strip() for key, note in zip(parts[::2], parts[1::2], strict=True)}


def preset_values(name: str) -> dict[str, Any]:
    names = preset_names()
    if name not in names:
        guess = nearest(name, names)
        fix = f'did you mean {guess}?' if guess else f'write one of {", ".join(names)}'
        raise SettingError('preset', f'{quoted(name)} is unknown; {fix}')
    return _read(FOLDER / f'{name}.yaml')


def earlier_values(name: str) -> dict[str, Any]:
    """Return a preset's earlier fit, or nothing if it has none."""
    path = EARLIER / f'{name}.yaml'
    return _read(path) if name in preset_names() and path.is_file() else {}


@functools.cache
def _read(path: Path) -> dict[str, Any]:
    (block,) = read_blocks(path)
    return {key: entry.value for key, entry in block.entries.items() if key != 'kind'}


def with_preset(values: Mapping[str, Any], settings_type: type[Settings]) -> Mapping[str, Any]:
    """Lay a battery's values over those of the preset that they name."""
    if not values.get('preset'):
        return values
    preset, declared = str(values['preset']), params_of(settings_type)
    base, earlier = dict(preset_values(preset)), earlier_values(preset)
    lengths = {
        name: len(declared[name].parse(values[name]))
        for name in (*earlier, *_FOLLOWERS)
        if name in values and isinstance(declared[name].default, tuple)
    }
    released = {name: length for name, length in lengths.items() if name in earlier}
    if _has_lengths(earlier, released) and not _has_lengths(base, released):
        base = dict(earlier)
    if 'constant_coef' in values or 'linear_coef' in values:
        # The table would win over the line that the user asked for, so keep only its ends.
        table = [float(volts) for volts in base.pop('ocv_voltages', ())]
        if base.pop('ocv_percentages', None):
            base.update(constant_coef=table[-1], linear_coef=table[0] - table[-1])
    for name, followers in _FOLLOWERS.items():
        if name in lengths and not _has_lengths(base, {name: lengths[name]}):
            base = {key: value for key, value in base.items() if key not in followers}
    return {**base, **values}


def _has_lengths(preset: Mapping[str, Any], lengths: Mapping[str, int]) -> bool:
    return all(len(preset.get(name, ())) == length for name, length in lengths.items())

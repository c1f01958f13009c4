"""The shipped cells and packs: each a parameter file in this folder, named after the preset."""

from __future__ import annotations

import functools
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

from sim_power.core.errors import nearest, quoted
from sim_power.core.params.declaration import SettingError
from sim_power.core.params.reader import read_blocks

FOLDER = Path(__file__).parent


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


@functools.cache
def _read(path: Path) -> dict[str, Any]:
    (block,) = read_blocks(path)
    return {key: entry.value for key, entry in block.entries.items() if key != 'kind'}

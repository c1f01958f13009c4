"""Writing parameter files that ROS and we both read back unchanged."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from sim_power.core.errors import printable

WIDTH = 100


def yaml_value(value: Any) -> str:
    """Write a value on one line. Text is always quoted, and a list's numbers are all floats."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return '"' + printable(value.replace('\\', '\\\\').replace('"', '\\"')) + '"'
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        if not math.isfinite(value):
            return str(float(value)).replace('inf', '.inf').replace('nan', '.nan')
        digits, e, exponent = repr(float(value)).partition('e')
        return digits + ('' if '.' in digits else '.0') + e + exponent
    items = (item if isinstance(item, str) else float(item) for item in value)
    return '[' + ', '.join(map(yaml_value, items)) + ']'


def yaml_entry(name: str, value: Any, indent: str) -> str:
    """Write a name and its value, with a long list of numbers over several lines."""
    line = f'{indent}{name}: {yaml_value(value)}'
    if isinstance(value, tuple | list) and value and not isinstance(value[0], str):
        return textwrap.fill(line, WIDTH, subsequent_indent=indent + '  ', break_on_hyphens=False)
    return line


def comment(text: str, indent: str = '') -> str:
    """Write text as comment lines, which nothing in it can break out of."""
    prefix = indent + '# '
    lines = textwrap.wrap(printable(text), WIDTH - len(prefix), break_long_words=False)
    return ''.join(f'{prefix}{line}\n' for line in lines)


def yaml_block(
    pattern: str,
    values: Mapping[str, Any],
    notes: Mapping[str, str] | None = None,
    header: Sequence[str] = (),
    notes_beside: bool = False,
) -> str:
    """Write one node's block, with `header` above it and each note above or beside its value."""
    body = ''
    for name, value in values.items():
        if isinstance(value, tuple | list) and not value:
            continue  # ROS delivers [] as unset
        line = yaml_entry(name, value, '    ')
        note = (notes or {}).get(name, '')
        if note and notes_beside:
            body += f'{line}  # {printable(note)}\n'
        else:
            body += comment(note, '    ') + line + '\n'
    body = '\n' + body if body else ' {}\n'  # ROS refuses a key with nothing under it
    return ''.join(map(comment, header)) + f'{pattern}:\n  ros__parameters:{body}'

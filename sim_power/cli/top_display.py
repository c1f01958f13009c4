"""The batteries of `top` as plain lines, and as a screen."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sim_power.cli.output import duration
from sim_power.core.errors import printable

if TYPE_CHECKING:
    from rich.text import Text

    from sim_power.ros.watch.view import BatteryView, PackView, SourceView

BAR = 8
COLUMNS = '{:>6} {:>8} {:>9} {:>11}  '


def plain_lines(view: BatteryView) -> Iterator[str]:
    """Yield the battery's line, and an indented one for each of its packs."""
    parts = [view.topic, *_figures(view), f'left {_left(view)}', _state(view)]
    if view.dock:
        parts.append(f'dock: {printable(view.dock)}')
    for label, items in _details(view).items():
        parts.append(', '.join(items) if label == 'loads' else f'{label}: {", ".join(items)}')
    yield '  '.join(parts)
    yield from (f'  ERROR: {fault}' for fault in _faults(view))
    for name, pack in view.packs.items():
        parts = [f'  pack {printable(name)}', *_figures(pack), _pack_state(pack)]
        yield '  '.join(filter(None, parts))


def screen(views: list[BatteryView], width: int, height: int) -> list[Text]:
    """Return a row for each battery, with the rest under it if the terminal has room."""
    from rich.text import Text

    names = [view.topic.removesuffix('/battery_state') or view.topic for view in views]
    packs = [f'  {printable(name)}' for view in views for name in view.packs]
    room = max(7, *map(len, names + packs))
    titles = COLUMNS.format('', 'Voltage', 'Current', 'Left')
    head = Text(f'{"Battery":{room}} {"Charge":{BAR}}{titles}State')
    head.stylize('bold')
    if len(head) + len(hint := '  (Ctrl-C quits)') <= width:
        head.append(hint, 'dim')
    named = list(zip(names, views, strict=True))
    lines = [line for name, view in named for line in _block(name, view, room, width)]
    if len(lines) >= height:
        lines = [_one_row(name, view, room) for name, view in named]
        for line in lines:
            line.no_wrap, line.overflow = True, 'ellipsis'
    return [head, *lines]


def _block(name: str, view: BatteryView, room: int, width: int) -> Iterator[Text]:
    from rich.text import Text

    yield from _with_state(_battery_row(name, view, room), _state(view), width)
    for own, pack in view.packs.items():
        row = _row(f'  {printable(own)}', pack, room, 'red' if pack.cutoff else 'cyan', '')
        yield from _with_state(row, _pack_state(pack), width)
    for fault in _faults(view):
        lines = textwrap.wrap(f'  ERROR: {fault}', width, subsequent_indent=' ' * 9)
        yield from (Text(line, 'bold red') for line in lines)
    for label, items in _all_details(view).items():
        style = {'unserved': 'red', 'shed': 'yellow', 'warning': 'yellow'}.get(label, 'dim')
        yield from (Text(line, style) for line in _wrapped(label, items, width))


def _with_state(row: Text, state: str, width: int) -> Iterator[Text]:
    """End a row with its state, or put that under it, at the right, where it does not fit."""
    from rich.text import Text

    fits = not state or len(row) + len(state) <= width
    yield row.append(state) if fits else row
    if not fits:
        yield Text(state.rjust(width))


def _one_row(name: str, view: BatteryView, room: int) -> Text:
    details = _all_details(view)
    if view.packs:
        packs = (
            f'{printable(own)} {_pack_state(pack) or _figures(pack)[0]}'
            for own, pack in view.packs.items()
        )
        details = {'packs': list(packs)} | details
    rest = ''.join(f'  {label}: {", ".join(items)}' for label, items in details.items())
    row = _battery_row(name, view, room).append(_state(view))
    return row.append(''.join(f'  ERROR: {f}' for f in _faults(view)), 'bold red').append(
        rest, 'dim'
    )


def _battery_row(name: str, view: BatteryView, room: int) -> Text:
    colour = {'OK': 'green', '': 'green', 'LOW': 'yellow'}.get(view.level, 'red')
    return _row(name, view, room, colour, _left(view))


def _row(name: str, view: BatteryView | PackView, room: int, colour: str, left: str) -> Text:
    from rich.text import Text

    share = min(max(view.percentage, 0.0), 1.0) if math.isfinite(view.percentage) else 0.0
    filled = round(share * BAR)
    return Text.assemble(
        f'{name:{room}} ',
        ('█' * filled, colour),
        ('░' * (BAR - filled), 'dim'),
        COLUMNS.format(*_figures(view), left),
    )


def _wrapped(label: str, items: list[str], width: int) -> Iterator[str]:
    """Break lines between items, so that a name stays with its watts."""
    line = f'  {label}: {items[0]}'
    for item in items[1:]:
        if len(line) + len(item) + len(', ,') > width:
            yield f'{line},'
            line = ' ' * len(f'  {label}: ') + item
        else:
            line += f', {item}'
    yield line


def _faults(view: BatteryView) -> list[str]:
    return [f'{printable(fault)} [{printable(fault.code)}]' for fault in view.faults]


def _all_details(view: BatteryView) -> dict[str, list[str]]:
    return _details(view) | ({'dock': [printable(view.dock)]} if view.dock else {})


def _details(view: BatteryView) -> dict[str, list[str]]:
    drawing = sorted(load for load in view.consumers_w.items() if load[0] not in view.shed)
    details = {
        'warning': [view.warning.text] if view.warning else [],
        'unserved' if view.unserved else 'loads': [f'{name} {w:.1f} W' for name, w in drawing],
        'shed': sorted(view.shed),
        'sources': [f'{name} {_output(view.sources[name])}' for name in sorted(view.sources)],
    }
    return {label: list(map(printable, items)) for label, items in details.items() if items}


def _output(source: SourceView) -> str:
    text = f'{source.power_w:.1f} W' if source.state == 'on' else source.state
    return f'{text} ({source.fuel_wh:.1f} Wh of fuel)' if source.fuel_wh > 0.0 else text


def _figures(view: BatteryView | PackView) -> list[str]:
    values = {'{:.1%}': view.percentage, '{:.2f} V': view.voltage_v, '{:+.2f} A': view.current_a}
    return [form.format(value) if math.isfinite(value) else '-' for form, value in values.items()]


def _left(view: BatteryView) -> str:
    return duration(view.time_left_s) if math.isfinite(view.time_left_s) else '-'


def _state(view: BatteryView) -> str:
    return printable(view.status + (f', {view.level}' if view.level not in ('', 'OK') else ''))


def _pack_state(pack: PackView) -> str:
    if not pack.present:
        return 'absent'
    return f'cut off: {printable(pack.cutoff)}' if pack.cutoff else ''

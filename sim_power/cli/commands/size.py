"""Find the smallest pack that keeps a reserve over a mission, and what limits it."""

from __future__ import annotations

import argparse
from typing import Any

from sim_power.cli.mission_flags import add_mission_arguments, mission_options
from sim_power.cli.output import print_json, say, warn
from sim_power.cli.progress import progress_bar
from sim_power.core.notices import Notice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_mission_arguments(parser)
    add = parser.add_argument
    add('--reserve', metavar='X', required=True, help='the charge to keep at all times, 0 to 1')
    add(
        '--cold',
        metavar='CELSIUS',
        help="the cold day to size for too (default: 0, or the mission's lowest if that is lower)",
    )
    add(
        '--drive',
        choices=('auto', 'motion'),
        default='auto',
        help="with motion, the load is what the consumers make of a log's motion",
    )


def run(args: argparse.Namespace) -> int:
    from sim_power.api import size

    with progress_bar() as progress:
        options = mission_options(args)
        options.update(cold=args.cold, drive=args.drive, progress=progress)
        found = size(args.params, args.profile, args.reserve, **options)
    for parts in found['notices']:
        warn(Notice(**parts))
    if args.json:
        print_json(found)
    else:
        say(in_words(found))
    return 1 if found['capacity_ah'] is None else 0


def in_words(found: dict[str, Any]) -> str:
    cold = f'at {found["cold_temperature_c"]:g} °C'
    cases = {
        'as written': found,
        cold: found['cold'],
        'aged to 80%': found['aged'],
        f'aged and {cold}': found['cold_and_aged'],
    }
    if 'high_end' in found:
        cases["at the interval's top"] = found['high_end']
    width = max(map(len, cases))
    lines = [f'The smallest pack that keeps {found["reserve"] * 100:.4g}%:']
    lines += [f'  {name:{width}}  {_case(case)}' for name, case in cases.items()]
    if 'initial_percentage' in found:
        lines.append(f'Each starts at {found["initial_percentage"]:.1%}, by the logged voltage.')
    if not found['depends_on_temperature']:
        lines.append('Cold changes nothing here, as no parameter depends on temperature.')
    lines += _about_the_charger(found)
    if found['capacity_ah'] is not None:
        lines.append("For the first, change the battery's parameters to:")
        for name, value in found['parameters'].items():
            lines.append(f'  {name}: {list(value) if isinstance(value, tuple) else value}')
    return '\n'.join(lines)


def _about_the_charger(found: dict[str, Any]) -> list[str]:
    strings, amps = found['given_parallel'], found['dock_current_a']
    if amps is None:
        return []
    gives = f'The dock gives {amps:.4g} A to any pack'
    if strings > 1:
        gives += f': charge_current is for each of the {strings} strings in parallel'
    return [f'{gives}.']


def _case(case: dict[str, Any]) -> str:
    if case['capacity_ah'] is None:
        return f'no size will do, because of {case["limited_by"]}'
    cells = f'  parallel: {case["parallel"]:<3}' if 'parallel' in case else ''
    return (
        f'{case["capacity_ah"]:>6g} Ah  {case["energy_wh"]:>7.1f} Wh{cells}  '
        f'limited by {case["limited_by"]}'
    )

"""Run a mission on a battery, with no ROS: a CSV profile, a route, a measured log or a bag."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from typing import Any

from sim_power.battery import cutoffs
from sim_power.cli.mission_flags import add_mission_arguments, mission_options
from sim_power.cli.output import duration, print_json, say, warn
from sim_power.cli.output_flags import add_output, add_plot, output_files
from sim_power.cli.progress import progress_bar
from sim_power.core.errors import number_of, printable
from sim_power.core.marks import RESULT_TABLE
from sim_power.core.notices import as_json

ENDINGS = {
    cutoffs.EMPTY: 'The pack was empty',
    cutoffs.CUTOFF_VOLTAGE: 'The pack cut off at its cutoff_voltage',
    cutoffs.BROWNOUT: 'The pack could not deliver the power (a brown-out)',
    cutoffs.OVER_CURRENT: 'The pack cut off above its max_discharge_current',
    cutoffs.OVER_TEMPERATURE: 'The pack cut off above its max_temperature',
    cutoffs.UNDER_TEMPERATURE: 'The pack cut off under its min_temperature',
    cutoffs.ABSENT: 'No pack was present',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_mission_arguments(parser)
    add = parser.add_argument
    add_output(
        parser,
        RESULT_TABLE,
        '-o',
        '--output',
        metavar='CSV',
        help="write the pack's state at each row",
    )
    add_plot(parser, 'the run')
    add('--repeat', action='store_true', help='repeat the profile until the pack cuts off')
    add('--reserve', metavar='X', help='exit 1 unless the charge stays at or above X (0 to 1)')
    add(
        '--drive',
        choices=('auto', 'power', 'current', 'motion'),
        default='auto',
        help="drive by a log's current, by its power (voltage × current if it has no column), "
        'or by what the consumers make of its motion',
    )
    add(
        '--start-from-voltage',
        action='store_true',
        help="start at the charge that the log's voltage shows, whatever the file says",
    )


def run(args: argparse.Namespace) -> int:
    from sim_power.api import simulate

    with output_files(args, [args.params, args.profile]) as files, progress_bar() as progress:
        result = simulate(
            args.params,
            args.profile,
            drive=args.drive,
            repeat=args.repeat,
            reserve=args.reserve,
            progress=progress,
            start_from_voltage=args.start_from_voltage,
            **mission_options(args),
        )
        if files.output:
            result.write_csv(files.output)
        if files.plot:
            result.plot(files.plot)
    for notice in result.notices:
        warn(notice)
    if args.json:
        print_json({**result.summary, **as_json(result.notices)})
    else:
        say(in_words(result.summary))
    is_unfinished = 'stopped_by' in result.summary and not args.repeat
    return 0 if result.summary.get('reserve_kept', not is_unfinished) else 1


def _headline(s: dict[str, Any]) -> str:
    time, laps = duration(s['duration_s']), f' ({s["laps"]:.2f} laps)' if 'laps' in s else ''
    if 'stopped_by' in s:
        name = printable(s['stopped_by'])
        return f'The mission stopped after {time}{laps}, as it needs {name}, which is shed.'
    if 'outages' in s:
        ending = '' if s['ended_by'] == 'profile' else ', and it ends in one'
        outages = number_of(s['outages'], 'outage')
        return f'The power was off for {duration(s["outage_s"])} of {time}, in {outages}{ending}.'
    if s['ended_by'] != 'profile':
        return f'{ENDINGS[s["ended_by"]]} after {time}{laps}.'
    if 'floor_wh' in s:
        return f'The pack ran the whole {time}, but only as floor_percentage held its charge up.'
    if laps:
        return f'It can repeat for ever: after {time}, it no longer loses charge.'
    return f'The pack lasted the whole {time}.'


def in_words(s: dict[str, Any]) -> str:
    lowest = s['min_percentage']
    lines = {
        'charge': f'{s["final_percentage"]:.1%} at the end, {lowest:.1%} at its lowest',
        'voltage': f'{s["min_voltage_v"]:.4g} V at its lowest',
        'current': f'{s["max_current_a"]:.4g} A drawn at its highest',
    }
    if 'min_usable_percentage' in s:
        lines['charge'] += f', or {s["min_usable_percentage"]:.1%} in the packs that could give it'
    if 'initial_percentage' in s:
        lines = {'start': f'{s["initial_percentage"]:.1%}, by the logged voltage'} | lines
    if 'distance_m' in s:
        whole = f' of {s["whole_distance_m"]:.5g} m' if 'whole_distance_m' in s else ''
        lines = {'route': f'{s["distance_m"]:.5g} m{whole}'} | lines
    if 'outages' in s:
        lines['outages'] = f'the first began after {duration(s["first_outage_s"])}'
    if loads := s.get('loads_at_cutoff_w'):
        largest = max(loads, key=loads.get)
        lines['last load'] = f'{sum(loads.values()):.6g} W'
        if largest != 'profile' and len(loads) > 1 and min(loads.values()) >= 0:
            lines['last load'] += f', of which {loads[largest]:.6g} W is {printable(largest)}'
    if not math.isnan(s['max_temperature_c']):
        lines['temperature'] = f'{s["max_temperature_c"]:.1f} °C at its highest'
    if s.get('voltage_rows'):
        lines['error'] = (
            f'{s["voltage_rmse_v"] * 1e3:.1f} mV RMSE and {s["voltage_max_error_v"] * 1e3:.0f} mV '
            f'at worst, over {s["voltage_rows"]} measured rows'
        )
    if 'reserve' in s:
        lines |= _about_the_reserve(s)
    if 'measured_energy_wh' in s:
        lines['measured'] = f'{s["measured_energy_wh"]:.5g} Wh in the log'
        if s['measured_energy_wh'] > 0:
            off = s['energy_wh'] / s['measured_energy_wh'] - 1.0
            lines['measured'] += f'; the prediction is {off:+.1%} off'
    if is_partial := 'whole_energy_wh' in s:
        lines['needs'] = (
            f'{s["whole_energy_wh"]:.5g} Wh and {duration(s["whole_duration_s"])} for the whole '
            'mission'
        )
    if 'energy_interval_wh' in s:
        low, high = s['energy_interval_wh']
        whole = ' for the whole mission' if is_partial else ''
        lines['interval'] = f'{low:.4g} to {high:.4g} Wh{whole}, nine times in ten'
    lines['energy'] = f'{s["energy_wh"]:.5g} Wh to the loads'
    if s['ended_by'] != 'profile' and 'outages' not in s:
        lines['energy'] += ' until then'
    elif 'outages' in s:
        lines['energy'] += f', which asked for {s["unserved_wh"]:.5g} Wh more'
    if s['charger_wh']:
        lines['energy'] += f'; the dock gave {s["charger_wh"]:.5g} Wh'
    text = [_headline(s), *(f'  {name:12} {line}' for name, line in lines.items())]
    if list(s['consumers_wh']) != ['profile']:
        used = sorted(s['consumers_wh'].items(), key=lambda load: -load[1])
        width = max((len(printable(name)) for name, _ in used), default=0)
        decimals = 2 if abs(s['energy_wh']) >= 10 else 4
        text += [f'{"":15}{printable(name):{width}}  {wh:9.{decimals}f} Wh' for name, wh in used]
    text += [f'  {name:12} {line}' for name, line in _about_the_system(s)]
    return '\n'.join(text)


def _about_the_system(s: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, wh in s.get('sources_wh', {}).items():
        left = s.get('fuel_left_wh', {}).get(name)
        fuel = '' if left is None else f', and has {left:.5g} Wh of fuel left'
        yield 'source', f'{printable(name)} gave {wh:.5g} Wh{fuel}'
    if s.get('turned_away_wh'):
        yield 'turned away', f'{s["turned_away_wh"]:.5g} Wh, which the pack could not take'
    for name, shed in s.get('shed', {}).items():
        if (times := shed['times_s']) and shed['seconds']:
            off = f'{duration(shed["seconds"])} in all, first after {duration(times[0])}'
            yield 'shed', f'{printable(name)} for {off}, which saved {shed["energy_wh"]:.5g} Wh'
    for name, pack in s.get('packs', {}).items():
        cutoff = f'; cut off: {pack["cutoff"]}' if pack['cutoff'] else ''
        end, lowest = pack['final_percentage'], pack['min_percentage']
        charge = f'{end:.1%} at the end, {lowest:.1%} at its lowest'
        yield 'pack', f'{name}: {charge}, {pack["max_current_a"]:.3g} A at most{cutoff}'
    if 'final_gauge_percentage' in s:
        yield 'gauge', f'{s["final_gauge_percentage"]:.1%} at the end, by the voltage'


def _about_the_reserve(s: dict[str, Any]) -> dict[str, str]:
    lines = {'reserve': f'{s["reserve"] * 100:.4g}% is {"" if s["reserve_kept"] else "NOT "}kept'}
    if s['reserve_reached_s'] is not None:
        lines['reserve'] += f': it is reached after {duration(s["reserve_reached_s"])}'
    elif s['ended_by'] != 'profile' or 'outages' in s:
        lines['reserve'] += ', as the robot stops'
    if place := s.get('reserve_reached_at_m'):
        lines['reserve'] += ', at x {:.1f} m, y {:.1f} m'.format(*place)
    if 'reserve_kept_at_high_end' in s:
        outcome = f'{s["min_percentage_at_high_end"]:.1%} at its lowest'
        if 'duration_at_high_end_s' in s:
            outcome = f'it stops after {duration(s["duration_at_high_end_s"])}'
        lines['high end'] = (
            f'the reserve is {"" if s["reserve_kept_at_high_end"] else "NOT "}kept at the top of '
            f'the interval: {outcome}'
        )
    return lines

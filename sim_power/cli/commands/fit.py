"""Fit a battery's parameter file to logs of its current and voltage."""

from __future__ import annotations

import argparse
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim_power.cli.log_flags import add_log_arguments, log_options
from sim_power.cli.output import print_json, say, warn
from sim_power.cli.progress import progress_bar
from sim_power.errors import InputError, number_of, printable
from sim_power.files import whole_file
from sim_power.params.writer import yaml_block

if TYPE_CHECKING:
    from sim_power.fit.result import Fit
    from sim_power.logs.profile import Profile

NOTES = {
    'capacity': 'One logged cell or pack: add series and parallel to scale it.',
    'resistance': 'At 25 °C, and times the factors where those follow.',
    'fitted_percentage_range': 'What the logs covered. A run well outside it gets a warning.',
    'compute_temperature': 'As it was mounted in the logs; a cell inside a pack is cooled less.',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        'logs',
        metavar='LOG',
        nargs='+',
        help='a CSV, workbook, flight log or bag with a voltage, and best a current too',
    )
    add('-o', '--output', metavar='PARAMS', required=True, help='the parameter file to write')
    add('--ocv', metavar='LOG', help='a slow discharge from full to empty')
    add(
        '--rows',
        choices=('start', 'end'),
        help="whether a row's current starts or ends at its time (default: whichever fits)",
    )
    add('--capacity', metavar='AH', type=float, help='the capacity, if no log is whole')
    add(
        '--chemistry',
        choices=('li_ion', 'lipo', 'lfp', 'lead_acid', 'nimh'),
        help='whose usual curve fills in what the logs lack (default: what the voltages suggest)',
    )
    add('--cells', metavar='N', type=int, help='the cells in series, for that curve')
    add_log_arguments(parser)
    add('--plot', metavar='FILE', help='draw the fit to a .png, .svg or .pdf')
    add('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    # The matrices are small: more threads only spin, and badly so on a busy machine.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    from sim_power.figures import check_plot_path
    from sim_power.fit.fitting import fit_battery
    from sim_power.fit.plot import plot_fit

    if args.capacity is not None and not 0.0 < args.capacity < 1e9:
        raise InputError(f'--capacity {args.capacity:g}: out of range; give Ah above 0')
    if args.cells is not None and not 0 < args.cells <= 1000:
        raise InputError(f'--cells {args.cells}: out of range; give 1 to 1000')
    if args.plot:
        check_plot_path(args.plot)
    paths = [*args.logs, *filter(None, [args.ocv])]
    for target in filter(None, (args.output, args.plot)):
        if any(os.path.realpath(target) == os.path.realpath(path) for path in paths):
            raise InputError(f'{target}: is one of the logs; name another file to write')
    logs = _read(paths, args.rows or 'start', args)
    rows = 'end' if any(log.rows == 'end' for log in logs) else args.rows  # a counter may show it
    with whole_file(args.output) as scratch:
        slow = logs[-1] if args.ocv else None
        with progress_bar() as progress:
            fit = fit_battery(
                logs[: len(args.logs)],
                slow,
                rows,
                args.capacity,
                chemistry=args.chemistry,
                cells=args.cells,
                progress=progress,
            )
        scratch.write_text(parameter_file(fit, args.ocv), encoding='utf-8')
        if args.plot:
            plot_fit(fit, args.plot)
    if any(log.rows != fit.rows for log in logs):  # their doubts were about the other reading
        logs = _read(paths, fit.rows, args)
    warnings = [*(text for log in logs for text in log.warnings), *fit.warnings]
    for text in warnings:
        warn(text)
    if args.json:
        print_json(summary(fit) | {'warnings': warnings})
    else:
        say(f'Wrote {printable(args.output)}.\n{in_words(fit)}')
    return 0


def _read(paths: list[str], rows: str, args: argparse.Namespace) -> list[Profile]:
    from sim_power.logs.formats import read_log
    from sim_power.logs.options import LogOptions

    options = LogOptions(**log_options(args))
    with progress_bar() as progress:
        return [
            read_log(path, rows, args.topic, progress, options, needs_load=False) for path in paths
        ]


def parameter_file(fit: Fit, slow: str | None) -> str:
    errors = ', '.join(f'{each.run.name} ({1e3 * each.rmse:.1f} mV RMS)' for each in fit.replays)
    source = f'Fitted by sim-power fit to {errors}'
    source += f', with the slow discharge {Path(slow).name}.' if slow else '.'
    header = [source, 'Not determined by the logs:', *(f'- {text}' for text in fit.undetermined)]
    return yaml_block('/**/battery', {'kind': 'battery', **fit.values}, NOTES, header)


def summary(fit: Fit) -> dict[str, Any]:
    logs = [
        {
            'log': each.run.log.source,
            'initial_percentage': each.initial_percentage,
            'resistance_factor': each.resistance_factor,
            'voltage_rmse_v': each.rmse,
        }
        for each in fit.replays
    ]
    return {
        'capacity_ah': fit.values['capacity'],
        'cutoff_voltage_v': fit.values.get('cutoff_voltage', math.nan),
        'rc_pairs': len(fit.values.get('rc_resistances', ())),
        'voltage_rmse_v': sum(each.rmse for each in fit.replays) / len(logs),
        'validation_rmse_v': fit.validation_rmse,
        'chemistry': fit.typical and fit.typical.chemistry,
        'cells': fit.typical and fit.typical.cells,
        'rows': fit.rows,
        'logs': logs,
        'undetermined': fit.undetermined,
        'parameters': fit.values,
    }


def in_words(fit: Fit) -> str:
    values = fit.values
    pairs = len(values.get('rc_resistances', ()))
    pack = f'{values["capacity"]:g} Ah, {values["ocv_voltages"][-1]:.4g} V full'
    if fit.typical:
        pack += f' as {fit.typical.in_words}'
    if 'cutoff_voltage' in values:
        pack += f', cut-off at {values["cutoff_voltage"]:g} V'
    model = f'{1e3 * values["resistance"]:.3g} mΩ and {number_of(pairs, "RC pair")}'
    laws = {'resistance_percentages': 'charge', 'resistance_activation': 'temperature'}
    if varies := [word for name, word in laws.items() if name in values]:
        model += ', varying with ' + ' and '.join(varies)
    lines = [f'  pack     {pack}', f'  circuit  {model}']
    terms = {'butler_volmer_voltage': 'Butler-Volmer kinetics', 'diffusion_gains': 'diffusion'}
    if found := [words for name, words in terms.items() if name in values]:
        lines.append(f'           with {" and ".join(found)}')
    if 'heat_capacity' in values:
        heat = f'{values["heat_capacity"]:g} J/K, losing {values["heat_dissipation_rate"]:g} W/K'
        lines.append(f'  heat     {heat}')
    if ending := values.get('charge_termination_current'):
        lines.append(f'  charger  {values["charge_current"]:g} A, tapering to {ending:g} A')
    lines.append(f'  covered  {_covered(values)}')
    lines.append('\nVoltage error (RMS):')
    for each in fit.replays:
        start = f'from {each.initial_percentage:.0%}'
        if each.resistance_factor != 1.0:
            start += f', with {each.resistance_factor:.2f} times the resistance'
        lines.append(f'  {1e3 * each.rmse:6.1f} mV  {printable(each.run.name)}, {start}')
    if math.isfinite(fit.validation_rmse):
        lines.append(f'  {1e3 * fit.validation_rmse:6.1f} mV  on stretches left out in turn')
    lines += ['\nNot determined by the logs:', *(f'  - {text}' for text in fit.undetermined)]
    return '\n'.join(lines)


def _covered(values: dict[str, Any]) -> str:
    forms = {
        'fitted_percentage_range': '{:.0%} to {:.0%} charge',
        'fitted_current_range': '{:g} to {:g} A',
        'fitted_temperature_range': '{:g} to {:g} °C',
    }
    return ', '.join(form.format(*values[name]) for name, form in forms.items() if name in values)

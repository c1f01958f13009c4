"""Fit a battery's parameter file to logs of its current and voltage."""

from __future__ import annotations

import argparse
import math
import os
from typing import TYPE_CHECKING, Any

from sim_power.cli.log_flags import add_log_arguments, log_options
from sim_power.cli.mission_flags import add_battery_arguments
from sim_power.cli.output import print_json, say, warn
from sim_power.cli.output_flags import add_output, add_plot, output_files
from sim_power.cli.progress import progress_bar
from sim_power.core.errors import InputError, number_of, printable
from sim_power.core.marks import PARAMETER_FILE
from sim_power.core.notices import as_json
from sim_power.core.params.writer import yaml_value

if TYPE_CHECKING:
    from sim_power.fit.cells.output import Joined
    from sim_power.fit.cells.result import Fit
    from sim_power.logs.profile import Profile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        'logs',
        metavar='LOG',
        nargs='+',
        help='a CSV, workbook, flight log or bag with a voltage, and best a current too',
    )
    add_output(
        parser,
        PARAMETER_FILE,
        '-o',
        '--output',
        metavar='PARAMS',
        required=True,
        help="a new parameter file, or a robot's, whose battery then gets the fitted figures",
    )
    add_battery_arguments(parser)
    add('--ocv', metavar='LOG', help='a slow discharge from full to empty')
    add(
        '--rows',
        choices=('start', 'end'),
        help="whether a row's current starts or ends at its time (default: whichever fits)",
    )
    add('--capacity', metavar='AH', type=float, help='needed for part of a discharge')
    add(
        '--chemistry',
        choices=('li_ion', 'lipo', 'lihv', 'lfp', 'lead_acid', 'nimh'),
        help='whose usual curve fills in what the logs lack (default: what the voltages suggest)',
    )
    add('--cells', metavar='N', type=int, help='the cells in series, for that curve')
    add_log_arguments(parser)
    add_plot(parser, 'the fit')
    add('--json', action='store_true', help='print one JSON object')


def run(args: argparse.Namespace) -> int:
    # The matrices are small: more threads only spin, and badly so on a busy machine.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    from sim_power.fit.cells.chemistry import Clues
    from sim_power.fit.cells.fitting import fit_logs
    from sim_power.fit.cells.output import header, new_file, robot_file_at
    from sim_power.logs.formats import read_log
    from sim_power.logs.options import LogOptions
    from sim_power.plots.fit import plot_fit

    if args.capacity is not None and not 0.0 < args.capacity < 1e9:
        raise InputError(f'--capacity {args.capacity:g}: out of range; give Ah above 0')
    if args.cells is not None and not 0 < args.cells <= 1000:
        raise InputError(f'--cells {args.cells}: out of range; give 1 to 1000')
    clues = Clues(args.capacity, args.chemistry, args.cells)
    paths = [*args.logs, *filter(None, [args.ocv])]
    robot = robot_file_at(args.output, args.robot, args.battery, args.force)
    with output_files(args, paths, edits_output=bool(robot)) as files, progress_bar() as progress:
        options = LogOptions(**log_options(args))

        def read(rows: str) -> list[Profile]:
            return [
                read_log(p, rows, args.topic, progress, options, needs_load=False) for p in paths
            ]

        old = robot.pack if robot else None
        fit = fit_logs(read, bool(args.ocv), args.rows, clues, old, progress)
        comments = header(fit, args.ocv)
        joined = robot.joined(fit.values, comments, clues) if robot else None
        files.output.write_text(joined.text if joined else new_file(fit.values, comments), 'utf-8')
        if files.plot:
            plot_fit(fit, files.plot)
    notices = [*fit.notices, *(joined.notices if joined else ())]
    for notice in notices:
        warn(notice)
    if args.json:
        changes = {'dropped': joined.dropped, 'kept': joined.kept} if joined else {}
        print_json(summary(fit) | changes | as_json(notices))
    else:
        say(f'{_written(args.output, joined)}\n{in_words(fit)}')
    return 0


def _written(path: str, joined: Joined | None) -> str:
    if not joined:
        return f'Wrote {printable(path)}.'
    lines = [f'Put the fitted pack into {joined.pattern} of {path}.']
    if joined.dropped:
        lines.append(f'  dropped  {", ".join(joined.dropped)}')
    if joined.kept:
        kept = (f'{name}: {yaml_value(value)}' for name, value in joined.kept.items())
        lines.append(f'  kept     {", ".join(kept)}')
    return '\n'.join(map(printable, lines))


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
        'voltage_rmse_v': fit.rmse,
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
    effects = {'butler_volmer_voltage': 'Butler-Volmer kinetics', 'diffusion_gains': 'diffusion'}
    if found := [words for name, words in effects.items() if name in values]:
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

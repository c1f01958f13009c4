"""Judge fitted cells, and then calibrated robots, on logs that they were not fitted to.

Needs SIM_POWER_DATA. Prints the tables of docs/accuracy.md, and draws its picture with --plot.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sim_power.battery.modes.open_circuit.spec import circuit
from sim_power.battery.settings import BatterySettings, make_battery
from sim_power.fit.cells.fitting import fit_battery
from sim_power.logs.formats import read_log
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.simulation import run_profile
from sim_power.plots.figures import saved_figure

LOADED = 0.05  # amps
CHARGE_SHARES = (0.8, 0.95)
read_once = cache(read_log)


@dataclass(frozen=True)
class Trial:
    cell: str
    fitted: tuple[str, ...]
    slow: str
    judged: tuple[str, ...]
    runs_to_cutoff: bool = True

    def log(self, data: Path, name: str) -> Profile:
        return read_once(data / self.cell / f'{name}.csv', 'end')

    def fit(self, data: Path) -> BatterySettings:
        logs = [self.log(data, name) for name in self.fitted]
        return BatterySettings.from_values(
            fit_battery(logs, self.log(data, self.slow), 'end').values
        )


PANASONIC, C20 = 'panasonic_18650pf', '25c_ocv_c20_discharge'
WARM, UNSEEN = ('25c_cycle1', '25c_hppc'), ('25c_cycle2', '25c_us06', '25c_discharge_1c')
TRIALS = {
    'Panasonic, 25 °C': Trial(PANASONIC, WARM, C20, UNSEEN),
    'Panasonic, 25 and 0 °C': Trial(
        PANASONIC, (*WARM, '0c_cycle1', '0c_hppc'), C20, (*UNSEEN, '0c_us06')
    ),
    'A123': Trial('a123_26650_lfp', ('25c_dyn50',), '25c_ocv_c30_discharge', ('25c_udds',), False),
}


def best_linear(logs: list[Profile], like: BatterySettings) -> BatterySettings:
    """Fit a straight OCV and one resistance by least squares, each log counting the same."""
    rows = []
    for log in logs:
        used = -np.cumsum(log.current_a * log.spans()) / 3600.0 / like.capacity
        columns = np.c_[np.ones_like(used), used, log.current_a, log.voltage_v]
        rows.append(columns / np.sqrt(len(used)))
    table = np.vstack(rows)
    full, slope, ohms = np.linalg.lstsq(table[:, :3], table[:, 3], rcond=None)[0].tolist()
    return BatterySettings(
        capacity=like.capacity,
        cutoff_voltage=like.cutoff_voltage,
        constant_coef=full,
        linear_coef=slope,
        resistance=ohms,
    )


def voltage_error(settings: BatterySettings, log: Profile) -> float:
    """Return the RMS error over every row, driven by the measured current."""
    return run_profile(settings, log, past_cutoff=True).summary['voltage_rmse_v']


def run_time_error(settings: BatterySettings, log: Profile, measured_heat: bool = True) -> float:
    """Return the share by which the cut-off is late, driven by the measured power.

    Past its last loaded row a cycle starts again, and a steady discharge keeps its last power.
    With no `measured_heat` the pack works out its own temperature, in surroundings as warm as the
    log's first row.
    """
    rows = np.flatnonzero(np.abs(log.current_a) > LOADED)[-1] + 1
    watts, celsius = -(log.voltage_v * log.current_a)[:rows], log.temperature_c[:rows]
    is_steady = np.ptp(log.current_a[:rows]) < LOADED
    longer = Profile(
        np.cumsum(np.tile(log.spans()[:rows], 2)),
        power_w=np.pad(watts, (0, rows), 'edge' if is_steady else 'wrap'),
        temperature_c=np.pad(celsius, (0, rows), 'edge') if measured_heat else None,
        ambient_c=np.full(2 * rows, celsius[0]),
        rows='end',
    )
    summary = run_profile(settings, longer).summary
    measured = log.time_s[rows - 1] - log.time_s[0]
    return np.inf if summary['ended_by'] == 'profile' else summary['duration_s'] / measured - 1.0


def charge_times(settings: BatterySettings, log: Profile) -> tuple[Floats, Floats]:
    """Return the model's and the log's seconds to each share of the charge that it takes."""
    start = np.flatnonzero(log.current_a > LOADED)[0] - 1
    ocv, shares = circuit(settings).ocv, np.linspace(0.0, 1.0, 1001)
    rested = np.interp(log.voltage_v[start], [ocv(share) for share in shares], shares)
    battery = make_battery(settings.changed({'initial_percentage': rested}))
    battery.docked = True
    taken = [0.0]
    while battery.status != 'FULL' and len(taken) < 20_000:
        battery.step(1.0, 0.0)
        taken.append(battery.percentage - rested)
    measured = np.cumsum(log.current_a * log.spans())[start:]
    curves = (
        (np.array(taken), np.arange(len(taken))),
        (measured, log.time_s[start:] - log.time_s[start]),
    )
    ours, theirs = (np.interp(CHARGE_SHARES, ah / ah[-1], seconds) for ah, seconds in curves)
    return ours, theirs


def draw(path: str, data: Path, fits: dict[str, tuple[BatterySettings, BatterySettings]]) -> None:
    shown = [
        ('Panasonic, 25 °C', '25c_us06'),
        ('Panasonic, 25 and 0 °C', '0c_us06'),
        ('A123', '25c_udds'),
    ]
    with saved_figure(path, (10.0, 7.0)) as figure:
        for (title, name), (volts, error) in zip(shown, figure.subplots(3, 2), strict=True):
            log = TRIALS[title].log(data, name)
            minutes = log.time_s / 60.0
            ours, line = (run_profile(s, log, past_cutoff=True).voltage_v for s in fits[title])
            volts.plot(minutes, log.voltage_v, color='0.65', linewidth=1.4, label='measured')
            volts.plot(minutes, ours, color='C0', linewidth=0.5, label='fitted')
            for label, model, colour in (('linear', line, 'C1'), ('fitted', ours, 'C0')):
                missed = 1e3 * (model - log.voltage_v)
                label = f'{label}, {np.sqrt(np.mean(missed**2)):.0f} mV RMS'
                error.plot(minutes, missed, color=colour, linewidth=0.5, label=label)
            volts.set(title=f'{title.partition(",")[0]}, {name}', xlabel='minutes', ylabel='V')
            error.set(title='Model less measured', xlabel='minutes', ylabel='mV')
            volts.legend(loc='lower left')
            error.legend(loc='best')


def report_cells(data: Path, plot: str | None) -> None:
    fits, charges = {}, []
    print('| Fit | Judged on | Voltage | Linear | Run time | With its own heat | Linear |')
    print('|---' * 7 + '|')
    for title, trial in TRIALS.items():
        start = time.process_time()
        ours = trial.fit(data)
        seconds = time.process_time() - start
        line = best_linear([trial.log(data, name) for name in trial.fitted], ours)
        fits[title] = ours, line
        for name in trial.judged:
            log = trial.log(data, name)
            cells = [f'{1e3 * voltage_error(model, log):.1f} mV' for model in (ours, line)]
            for model, measured_heat in ((ours, True), (ours, False), (line, True)):
                late = run_time_error(model, log, measured_heat) if trial.runs_to_cutoff else None
                cells.append('' if late is None else f'{late:+.1%}')
            print(f'| {title} | `{name}` | ' + ' | '.join(cells) + ' |', flush=True)
        model, measured = charge_times(ours, trial.log(data, '25c_charge_cccv_1c'))
        cells = [
            f'{a:.0f} s for {b:.0f} s ({a / b - 1:+.1%})'
            for a, b in zip(model, measured, strict=True)
        ]
        charges.append(f'| {title} | ' + ' | '.join(cells) + f' | {seconds:.0f} s |')
    print('\n| Fit | To 80% of a 1C charge | To 95% | CPU time of the fit |\n' + '|---' * 4 + '|')
    print('\n'.join(charges))
    if plot:
        draw(plot, data, fits)


def main() -> int:
    # Tests load this file from another folder, where these cannot be imported.
    from mission_accuracy import report_missions
    from preset_accuracy import report_partial_logs, report_presets
    from time_remaining import print_time_remaining

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--plot', metavar='FILE', help='draw three of the logs')
    parser.add_argument('--only', choices=('cells', 'missions'))
    args = parser.parse_args()
    if not os.environ.get('SIM_POWER_DATA'):
        print('skipped: SIM_POWER_DATA does not name the folder of reference measurements')
        return 0
    data = Path(os.environ['SIM_POWER_DATA'])
    if args.only != 'missions':
        report_cells(data, args.plot)
        for report in (report_presets, report_partial_logs, print_time_remaining):
            print()
            report(data)
    return 0 if args.only == 'cells' or report_missions(data) else 1


if __name__ == '__main__':
    sys.exit(main())

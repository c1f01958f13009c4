"""Judge the fitted presets, and fits to the logs that robots really have. Part of accuracy.py."""

from __future__ import annotations

import time
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np

from sim_power.battery.settings import BatterySettings
from sim_power.fit.cells.chemistry import Clues
from sim_power.fit.cells.fitting import fit_battery
from sim_power.logs.formats import read_log
from sim_power.logs.profile import Profile
from sim_power.planning.simulation import run_profile

PANASONIC, HG2, A123 = 'panasonic_18650pf', 'lg_hg2', 'a123_26650_lfp'
# Each preset's slow discharge, the logs that it is fitted to, and those that are left over. A log
# that is given several times counts for more: the cold ones must not spoil the fit at 25 °C.
PRESETS = {
    PANASONIC: (
        '25c_ocv_c20_discharge',
        dict.fromkeys(['25c_cycle1', '25c_us06', '10c_cycle1', '0c_us06', 'n10c_cycle1'], 1)
        | {'n20c_cycle1': 2, '25c_discharge_1c': 2, '25c_hppc': 3},
        ('25c_cycle2', '0c_cycle1', '0c_hppc'),
    ),
    HG2: (
        '25c_c20disch',
        dict.fromkeys([f'{t}c_mixed1' for t in ('25', '10', '0', 'n10', 'n20')], 1)
        | dict.fromkeys(['25c_us06', 'n20c_us06', '25c_cap1c', 'n20c_cap1c'], 1),
        (),
    ),
    A123: (
        '25c_ocv_c30_discharge',
        {'25c_dyn50': 20, '5c_dyn10': 1, 'n15c_dyn10': 1, '25c_fsae_cell4': 1},
        ('25c_udds',),
    ),
}
WARM_CYCLES = {
    PANASONIC: (2.9, ('25c_cycle1', '25c_cycle2', '25c_us06')),
    HG2: (3.0, ('25c_mixed1', '25c_us06')),
}
PARTS = {'80% to empty': (0.8, 0.0), 'full to 50%': (1.0, 0.5), '80 to 40%': (0.8, 0.4)}


@cache
def cell_log(data: Path, cell: str, name: str) -> Profile:
    return read_log(data / cell / f'{name}.csv', 'end')


def millivolts(values: dict[str, object], log: Profile) -> float:
    """Return the RMS error over every row, from full, driven by the measured current."""
    result = run_profile(BatterySettings.from_values(values), log, past_cutoff=True)
    return 1e3 * result.summary['voltage_rmse_v']


def part_of(log: Profile, capacity: float, top: float, bottom: float) -> Profile:
    """Cut a log from full down to the rows between two shares of the rated capacity."""
    shares = np.minimum.accumulate(1.0 + np.cumsum(log.current_a * log.spans()) / 3600 / capacity)
    rows = (bottom <= shares) & (shares <= top)
    columns = {
        name: getattr(log, name)[rows] for name in ('current_a', 'voltage_v', 'temperature_c')
    }
    return Profile(log.time_s[rows], **columns, rows='end', source=log.source)


def partial_error(data: Path, cell: str, name: str, top: float, bottom: float) -> float:
    """Fit a part of one cycle, with the rated capacity, and judge it on the other whole cycles."""
    capacity, cycles = WARM_CYCLES[cell]
    part = part_of(cell_log(data, cell, name), capacity, top, bottom)
    values = fit_battery([part], None, 'end', Clues(capacity, 'li_ion', 1)).values
    return mean(millivolts(values, cell_log(data, cell, each)) for each in cycles if each != name)


def report_presets(data: Path) -> None:
    print('| Preset | Log | The preset | A fit without that log |\n' + '|---' * 4 + '|')
    for cell, (slow, fitted, left_over) in PRESETS.items():
        logs = {name: cell_log(data, cell, name) for name in (slow, *fitted, *left_over)}
        for name in (*fitted, *left_over):
            without = 'left over' if name in left_over else ''
            if name in fitted and cell != A123:  # whose logs have too little in common
                others = [logs[n] for n, times in fitted.items() for _ in range(times) if n != name]
                values = fit_battery(others, logs[slow], 'end').values
                without = f'{millivolts(values, logs[name]):.1f} mV'
            shipped = millivolts({'preset': cell}, logs[name])
            print(f'| `{cell}` | `{name}` | {shipped:.1f} mV | {without} |', flush=True)
    slow, fitted, _ = PRESETS[HG2]
    ten, start = [cell_log(data, HG2, name) for name in (*fitted, slow)], time.process_time()
    fit_battery(ten[:-1], ten[-1])
    print(f"\nThe HG2's ten logs take {time.process_time() - start:.0f} s of CPU")


def report_partial_logs(data: Path) -> None:
    print(f'| Cell | Cycle | {" | ".join(PARTS)} |\n' + '|---' * (2 + len(PARTS)) + '|')
    for cell, (_, cycles) in WARM_CYCLES.items():
        for name in cycles:
            cells = [f'{partial_error(data, cell, name, *ends):.0f} mV' for ends in PARTS.values()]
            print(f'| `{cell}` | `{name}` | {" | ".join(cells)} |', flush=True)
    capacity, cycles = WARM_CYCLES[PANASONIC]
    steady = fit_battery(
        [cell_log(data, PANASONIC, '25c_discharge_1c')], None, 'end', Clues(capacity)
    )
    error = mean(millivolts(steady.values, cell_log(data, PANASONIC, name)) for name in cycles)
    print(f'\nOne 1C discharge: {error:.0f} mV')
    flights = [read_log(path) for path in sorted((data / 'm100').glob('flight_*.csv'))[:30]]
    start = time.process_time()
    replays = fit_battery(flights, clues=Clues(4.5, cells=6)).replays
    factors = [each.resistance_factor for each in replays]
    print(
        f'30 flights of several packs: {1e3 * mean(each.rmse for each in replays):.0f} mV, with '
        f'{min(factors):.2f} to {max(factors):.2f} times the resistance, in '
        f'{time.process_time() - start:.0f} s'
    )

"""What Butler-Volmer kinetics and diffusion add to the cost of a step, on a fitted kind of cell.

Needs SIM_POWER_DATA. Exits 1 if a step with both costs over 1.3 times a step with neither.
"""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from sim_power.battery.settings import BatterySettings, make_battery
from sim_power.logs.formats import read_log

MOST_RATIO = 1.3
ROUNDS = 15
SECONDS = 3000

POINTS = np.linspace(0.0, 1.0, 45) ** 1.5
LINEAR = {
    'capacity': 3.0,
    'ocv_percentages': POINTS.tolist(),
    'ocv_voltages': (3.3 + 0.9 * POINTS - 0.8 * np.exp(-40.0 * POINTS)).tolist(),
    'resistance': 0.02,
    'rc_resistances': [0.01, 0.01, 0.02],
    'rc_time_constants': [0.7, 15.0, 200.0],
    'resistance_percentages': [0.0, 0.05, 0.15, 0.4, 1.0],
    'resistance_factors': [2.0, 1.5, 1.2, 1.0, 1.1],
    'rc_resistance_factors': [12, 5, 2, 1, 1.2, 5, 3, 1.5, 1, 1.1, 3, 2, 1, 0.9, 1],
    'resistance_activation': 2000.0,
    'rc_activations': [7000.0, 3000.0, 2000.0],
    'compute_temperature': True,
    'heat_capacity': 60.0,
    'heat_dissipation_rate': 0.1,
}
TERMS = {
    'butler_volmer_voltage': 0.25,
    'diffusion_gains': [0.015, 0.04],
    'diffusion_time_constants': [40.0, 1500.0],
    'diffusion_activation': 4000.0,
}


def step_seconds(values: dict[str, Any], watts: list[float], docked: bool) -> float:
    """Return the CPU time of a step, with one for each second's load."""
    battery = make_battery(BatterySettings.from_values(values))
    battery.docked = docked
    start = time.process_time()
    for load in watts:
        battery.step(1.0, load)
    seconds = time.process_time() - start
    if battery.cutoff or battery.status == 'FULL':
        raise SystemExit('the pack stopped before the end, so its steps cannot be compared')
    return seconds / len(watts)


def main() -> int:
    if not (data := os.environ.get('SIM_POWER_DATA')):
        print('skipped: SIM_POWER_DATA does not name the folder of reference measurements')
        return 0
    log = read_log(Path(data) / 'panasonic_18650pf/25c_us06.csv', 'end')
    cycle = (-log.voltage_v * log.current_a)[:SECONDS]
    # Braking must not reach the charge voltage, where the taper's short strides would be timed. So
    # the cell starts below full, and takes no charge in the cold, where it carries less too.
    drawn = np.maximum(cycle, 0.0)
    cases = {
        'US06 at 25 °C': ({'initial_percentage': 0.9}, cycle, False),
        'half of it at 0 °C': ({'ambient_temperature': 0.0}, drawn / 2.0, False),
        'a tenth at -20 °C': ({'ambient_temperature': -20.0}, drawn / 10.0, False),
        'charging from 40%': ({'initial_percentage': 0.4}, np.zeros(SECONDS), True),
    }
    met = True
    for name, (changes, watts, docked) in cases.items():
        packs = (LINEAR | changes, LINEAR | TERMS | changes)
        # A shared machine's speed drifts, so they take turns and each one's best time counts.
        rounds = [
            [step_seconds(values, watts.tolist(), docked) for values in packs]
            for _ in range(ROUNDS)
        ]
        off, on = np.min(rounds, axis=0)
        print(f'{name:19} {1e6 * off:5.1f} µs off, {1e6 * on:5.1f} µs on: {on / off:.2f} times')
        met &= bool(on <= MOST_RATIO * off)
    return 0 if met else 1


if __name__ == '__main__':
    sys.exit(main())

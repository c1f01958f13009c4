"""Solve time of `simulate` beside NREL thevenin's and PyBaMM's, on 8 hours of the US06 cycle.

Needs SIM_POWER_DATA, thevenin and pybamm. Exits 1 unless ours is 50 times faster than the faster
peer at its default tolerances, and within 1 mV a cell of both. PyBaMM is also timed at loose ones.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

# Idle BLAS threads spin, and their CPU time would be counted.
os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')

import numpy as np

from sim_power.battery.cell import ZERO_CELSIUS
from sim_power.battery.settings import BatterySettings
from sim_power.logs.formats import read_log
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.simulation import run_profile

LEAST_RATIO, MOST_VOLTS_A_CELL = 50.0, 0.001
CELLS, AH, FULL, SLOPE, START = 7, 40.0, 29.4, 6.3, 0.95
R0, R1, TAU = 0.02, 0.015, 30.0
HEAT_CAPACITY, DISSIPATION, AMBIENT = 5000.0, 1.0, 25.0
USED = 0.75  # of the pack's energy in 8 hours
ROUNDS = 3  # but for thevenin, which takes minutes
LOOSENED = 'PyBaMM, rtol 1e-3'
EDGE = 1e-3  # seconds over which a peer's load moves to the next row's

# Each takes a power for every second, and returns what solves it: the voltage at each second's end.
Solver = Callable[[], Floats]


def ours(watts: Floats) -> Solver:
    settings = BatterySettings(
        capacity=AH,
        constant_coef=FULL,
        linear_coef=-SLOPE,
        initial_percentage=START,
        resistance=R0,
        rc_resistances=(R1,),
        rc_time_constants=(TAU,),
        compute_temperature=True,
        heat_capacity=HEAT_CAPACITY,
        heat_dissipation_rate=DISSIPATION,
    )
    profile = Profile(np.arange(len(watts) + 1.0), power_w=np.r_[0.0, watts], rows='end')
    return lambda: run_profile(settings, profile).voltage_v[1:]


def held(watts: Floats) -> tuple[Floats, Floats]:
    """Return the corners of a line that holds each power until its second ends."""
    ends = np.arange(1.0, len(watts) + 1.0)
    times = np.c_[ends - 1.0 + EDGE, ends].ravel()
    times[0] = 0.0
    return times, np.repeat(watts, 2)


def with_thevenin(watts: Floats) -> Solver:
    import thevenin

    model = thevenin.Simulation(
        {
            'num_RC_pairs': 1,
            'soc0': START,
            'capacity': AH,
            'ce': 1.0,
            'gamma': 0.0,
            'mass': 1.0,
            'isothermal': False,
            'Cp': HEAT_CAPACITY,
            'T_inf': AMBIENT + ZERO_CELSIUS,
            'h_therm': DISSIPATION,
            'A_therm': 1.0,
            'ocv': lambda soc: FULL - SLOPE * (1.0 - soc),
            'M_hyst': lambda soc: 0.0,
            'R0': lambda soc, kelvin: R0,
            'R1': lambda soc, kelvin: R1,
            'C1': lambda soc, kelvin: TAU / R1,
        }
    )
    # A step a row is faster than one step whose jumps the solver has to find.
    experiment = thevenin.Experiment()
    for load in watts:
        experiment.add_step('power_W', float(load), (1.0, 2))
    steps = range(len(watts))
    return lambda: np.array([model.run_step(experiment, i).vars['voltage_V'][-1] for i in steps])


def with_pybamm(watts: Floats, loose: bool = False) -> Solver:
    os.environ['PYBAMM_DISABLE_TELEMETRY'] = 'true'
    import pybamm

    times, corners = held(watts)
    model = pybamm.equivalent_circuit.Thevenin(options={'operating mode': 'power'})
    values = pybamm.ParameterValues({**model.default_parameter_values, 'Power function [W]': 0.0})
    values.update(
        {
            'Power function [W]': pybamm.Interpolant(times, corners, pybamm.t),
            'Initial SoC': START,
            'Cell capacity [A.h]': AH,
            'Nominal cell capacity [A.h]': AH,
            'Open-circuit voltage [V]': lambda soc: FULL - SLOPE * (1.0 - soc),
            'R0 [Ohm]': R0,
            'R1 [Ohm]': R1,
            'C1 [F]': TAU / R1,
            'Entropic change [V/K]': 0.0,
            'Upper voltage cut-off [V]': 2.0 * FULL,
            'Lower voltage cut-off [V]': 0.0,
            'Cell thermal mass [J/K]': HEAT_CAPACITY,
            'Cell-jig heat transfer coefficient [W/K]': DISSIPATION,
            'Jig thermal mass [J/K]': 1e9,  # so that the jig stands for steady surroundings
        },
    )
    solver = pybamm.IDAKLUSolver(rtol=1e-3, atol=1e-4) if loose else None
    simulation = pybamm.Simulation(model, parameter_values=values, solver=solver)
    simulation.build()
    ends = np.arange(len(watts) + 1.0)
    return lambda: simulation.solve(times, t_interp=ends)['Voltage [V]'](ends[1:])


def timed(solve: Solver) -> tuple[float, Floats]:
    start = time.process_time()
    volts = solve()
    return time.process_time() - start, volts


def load(data: Path, hours: float) -> Floats:
    """Return the cycle's measured power up to its cut-off, repeated and scaled to the pack."""
    log = read_log(data / 'panasonic_18650pf/25c_us06.csv', 'end')
    cycle = np.trim_zeros(-log.voltage_v * log.current_a, 'b')
    mean_watts = USED * AH * (FULL - SLOPE / 2.0) / 8.0
    return np.resize(cycle, round(hours * 3600)) * mean_watts / cycle.mean()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--hours', type=float, default=8.0, help='a shorter run, for a quick look')
    hours = parser.parse_args().hours
    if not (data := os.environ.get('SIM_POWER_DATA')):
        print('skipped: SIM_POWER_DATA does not name the folder of reference measurements')
        return 0
    watts = load(Path(data), hours)
    met = True
    peers: dict[str, Callable[[Floats], Solver]] = {
        'thevenin': with_thevenin,
        'PyBaMM': with_pybamm,
        LOOSENED: lambda watts: with_pybamm(watts, loose=True),
    }
    for name, peer in peers.items():
        try:
            solve = peer(watts)
        except ImportError:
            print(f'{name:18} skipped: pip install {name.split(",")[0].lower()}')
            continue
        # A shared machine's speed drifts, so they take turns and each one's best time counts.
        our_runs, their_runs = [], []
        for _ in range(1 if name == 'thevenin' else ROUNDS):
            their_runs.append(timed(solve))
            our_runs += [timed(ours(watts)) for _ in range(10)]
        (seconds, volts), (theirs, their_volts) = (
            min(runs, key=lambda run: run[0]) for runs in (our_runs, their_runs)
        )
        apart = float(np.abs(volts - their_volts).max())
        print(
            f'{name:18} {theirs:7.3f} s of CPU, {theirs / seconds:3.0f} times our {seconds:.3f} s; '
            f'at most {1e3 * apart:.3f} mV apart on {volts.max():.1f} V'
        )
        fast_enough = name == LOOSENED or theirs >= LEAST_RATIO * seconds
        met &= fast_enough and apart <= CELLS * MOST_VOLTS_A_CELL
    return 0 if met else 1


if __name__ == '__main__':
    sys.exit(main())

"""Calibrate on some of a real robot's logs, and predict the energy of the others."""

from __future__ import annotations

import csv
import dataclasses
import functools
import random
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sim_power import InputError, simulate
from sim_power.config.robot import load_robot
from sim_power.core.params.writer import yaml_block
from sim_power.fit.consumers.calibration import Calibration, calibrate
from sim_power.logs.formats import read_log
from sim_power.logs.options import LogOptions
from sim_power.logs.profile import MOTION, Floats, Profile

CHOICES, FLIGHTS = 60, 5
# The defaults were fitted to this drone, so the factors start from a textbook's values instead.
M100 = {
    'kind': 'multirotor_consumer',
    'mass': 3.715,
    'rotor_diameter': 0.34,
    'induced_factor': 1.15,
    'profile_factor': 0.3,
    'max_acceleration': 2.24,
}
FACTORS = ('robot.induced_factor', 'robot.profile_factor')
DRAG = 'robot.drag_area'
GAPS = LogOptions(gaps='hold')  # one flight lacks 5 s
HUSKY = {'kind': 'drive_consumer', 'mass': 70.0, 'track_width': 0.555}
TERRAINS = ('asphalt', 'flooring', 'ice', 'sandy_loam')
R1, CLIMB, HOVERING = ((124, 65), (37, -108), (0, 0)), 2.85, 25.0


def robot_file(path: Path, consumer: Mapping[str, object]) -> Path:
    battery = yaml_block('/**/battery', {'mode': 'energy', 'total_capacity': 1e7})
    path.write_text(battery + yaml_block('/**/robot', consumer))
    return path


def values_of(found: Calibration) -> dict[str, float]:
    kept = {unknown.label: unknown.start for unknown in found.undetermined}
    return kept | {unknown.label: value for unknown, value in found.fitted.items()}


def predicted_wh(params: Path, mission: Path | Profile, values: Mapping[str, float]) -> float:
    result = simulate(params, mission, drive='motion', overrides=values, gaps=GAPS.gaps)
    return result.summary['energy_wh']


def flights(data: Path) -> list[dict[str, str]]:
    with open(data / 'm100/index.csv', newline='') as file:
        return [flight for flight in csv.DictReader(file) if flight['whole'] == '1']


def flight_log(data: Path, flight: Mapping[str, str]) -> Path:
    return data / f'm100/flight_{int(flight["flight"]):03}.csv'


def plan(flight: Mapping[str, str], path: Path) -> Path:
    """Write route R1 with a flight's planned speed, height and payload."""
    speed, height = flight['speed_mps'], flight['altitude_m']
    rows = [
        'x_m,y_m,z_m,speed_mps,wait_s,payload_kg',
        f'0,0,0,,0,{flight["payload_kg"]}',
        f'0,0,{height},{CLIMB},{HOVERING},',
        *(f'{x},{y},{height},{speed},0,' for x, y in R1),
        f'0,0,0,{CLIMB},0,',
    ]
    path.write_text('\n'.join(rows))
    return path


def repeated(log: Profile, times: int) -> Profile:
    names = ('current_a', 'voltage_v', 'flying', *MOTION)
    columns = {n: np.tile(getattr(log, n), times) for n in names if getattr(log, n) is not None}
    starts = np.arange(times)[:, None] * (log.duration_s + 0.2)
    return dataclasses.replace(log, time_s=(starts + log.time_s).ravel(), **columns)


def cpu_seconds(params: Path, logs: Sequence[Profile]) -> tuple[Calibration, float]:
    start = time.process_time()
    return calibrate(load_robot(params), logs), time.process_time() - start


def report_drone(data: Path, folder: Path) -> bool:
    params, index = robot_file(folder / 'm100.yaml', M100), flights(data)
    logs = [read_log(flight_log(data, flight), options=GAPS) for flight in index]
    measured = np.array([float(flight['energy_wh']) for flight in index])
    is_r1 = np.array([flight['route'] == 'R1' for flight in index])
    is_autumn = np.array([flight['date'] >= '2019-09' for flight in index])

    @functools.cache
    def by_factor(drag: float) -> tuple[Floats, Floats]:
        """The power is linear in the two factors, so two runs serve for all of one drag."""
        units = [dict(zip(FACTORS, e, strict=True)) | {DRAG: drag} for e in np.eye(2)]
        flown = np.array([[predicted_wh(params, log, unit) for unit in units] for log in logs])
        planned = np.full(flown.shape, np.nan)
        for row in np.flatnonzero(is_r1):
            route = plan(index[row], folder / 'plan.csv')
            planned[row] = [predicted_wh(params, route, unit) for unit in units]
        return flown, planned

    rng, seconds, halves = random.Random(0), [], []
    errors, plan_errors, covered = (np.full((CHOICES, len(index)), np.nan) for _ in range(3))
    for choice in range(CHOICES):
        chosen = rng.sample(range(len(index)), FLIGHTS)
        found, cpu = cpu_seconds(params, [logs[i] for i in chosen])
        factors = np.array([values_of(found)[name] for name in FACTORS])
        flown, planned = by_factor(values_of(found)[DRAG])
        unseen = np.delete(np.arange(len(index)), chosen)
        errors[choice, unseen] = np.abs(flown @ factors / measured - 1.0)[unseen]
        plan_errors[choice, unseen] = np.abs(planned @ factors / measured - 1.0)[unseen]
        is_within = np.abs(measured / (flown @ factors) - 1.0) <= found.uncertainty
        covered[choice, unseen] = is_within[unseen]
        seconds.append(cpu)
        halves.append(found.uncertainty)

    def row(what: str, table: Floats, target: str) -> float:
        each = np.nanmean(table, axis=1)
        spread = f'{each.min():.1%} to {each.max():.1%}'
        print(f'| {what} | {each.mean():.1%} | {spread} | {target} |')
        return float(each.mean())

    print(f'\n{len(index)} flights, {is_r1.sum()} on R1; {CHOICES} choices of {FLIGHTS}')
    print('\n| M100 | Mean | Over the choices | Target |\n|---|---|---|---|')
    meets = row('Error from the logged motion', errors, '2.5%') <= 0.025
    meets &= row('Error from the plan alone', plan_errors, '3%') <= 0.03
    meets &= 0.85 <= row('Flights within the 90% interval', covered, '85 to 97%') <= 0.97
    print(f'\nThe interval is ±{np.median(halves):.1%} (median).')
    autumn = (np.nanmean(table[:, is_autumn]) for table in (errors, covered))
    print('{} autumn flights: {:.1%} off, {:.0%} within it.'.format(is_autumn.sum(), *autumn))
    once, tenfold = (
        cpu_seconds(params, [repeated(log, times) for log in logs[:FLIGHTS]])[1]
        for times in (1, 10)
    )
    print(
        f'A calibration takes {np.median(seconds):.1f} s of CPU, {max(seconds):.1f} s at most; '
        f'ten times the rows take {tenfold / once:.1f} times as long.'
    )
    return meets and max(seconds) < 30.0 and tenfold / once < 15.0


def report_rover(data: Path, folder: Path) -> None:
    params = robot_file(folder / 'husky.yaml', HUSKY)
    runs = {t: [read_log(p) for p in sorted(data.glob(f'husky/{t}_*.csv'))] for t in TERRAINS}

    def errors(fitted: Sequence[Profile], judged: Sequence[Profile]) -> list[float]:
        try:
            values = values_of(calibrate(load_robot(params), fitted))
        except InputError as error:
            print(f'Refused: {error}')
            return [np.nan] * len(judged)
        measured = (log.power_w @ log.spans() / 3600.0 for log in judged)
        pairs = zip(judged, measured, strict=True)
        return [abs(predicted_wh(params, log, values) / wh - 1.0) for log, wh in pairs]

    found = {}
    for terrain, own in runs.items():
        others = [log for name in TERRAINS if name != terrain for log in runs[name]]
        every = errors(own, [*own, *others])
        left_out = [errors(own[:i] + own[i + 1 :], [log])[0] for i, log in enumerate(own)]
        found[terrain] = (every[: len(own)], left_out, every[len(own) :])
    found['all'] = tuple(np.concatenate(column) for column in zip(*found.values(), strict=True))
    print('\n| Husky | Runs | Fitted to | Left out | Other terrains |\n' + '|---' * 5 + '|')
    for terrain, columns in found.items():
        means = ' | '.join(f'{np.nanmean(column):.1%}' for column in columns)
        print(f'| {terrain.replace("_", " ")} | {len(columns[0])} | {means} |')


def report_missions(data: Path) -> bool:
    """Print the tables, and tell whether the drone's meet their targets."""
    with tempfile.TemporaryDirectory() as folder:
        meets = report_drone(data, Path(folder))
        report_rover(data, Path(folder))
    return meets

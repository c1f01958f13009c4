"""Calibrations on real robots' logs, judged on logs that they have not seen."""

import json
import runpy
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import sim_power
from sim_power.config.robot import load_robot
from sim_power.fit.consumers.calibration import calibrate
from sim_power.logs.formats import read_log
from support.reading import sim_power as command

judge = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[2] / 'benchmarks/mission_accuracy.py'))
)


def test_five_flights_predict_the_others_from_their_motion_and_their_plans(data, tmp_path, capsys):
    flights, out = judge.flights(data), tmp_path / 'out.yaml'
    fitted = flights[6::13]
    logs = [judge.flight_log(data, flight) for flight in fitted]
    params = judge.robot_file(tmp_path / 'm100.yaml', judge.M100)
    found = json.loads(command(capsys, 'calibrate', params, *logs, '-o', out, '--json')[1])
    assert (len(logs), found['undetermined']) == (5, ['robot.drag_area'])
    flown, planned, within = [], [], []
    for flight in (flight for flight in flights if flight not in fitted):
        wh = float(flight['energy_wh'])
        log = judge.flight_log(data, flight)
        summary = sim_power.simulate(out, log, drive='motion', gaps='hold').summary
        assert abs(summary['measured_energy_wh'] / wh - 1) < 0.005
        flown.append(abs(summary['energy_wh'] / wh - 1))
        within.append(summary['energy_interval_wh'][0] <= wh <= summary['energy_interval_wh'][1])
        if flight['route'] == 'R1':
            plan = judge.plan(flight, tmp_path / 'plan.csv')
            planned.append(abs(sim_power.simulate(out, plan).summary['energy_wh'] / wh - 1))
    assert mean(flown) <= 0.025
    assert mean(planned) <= 0.03
    assert mean(within) >= 0.85


def test_two_of_a_huskys_runs_on_a_floor_predict_the_third(data, tmp_path):
    params = judge.robot_file(tmp_path / 'husky.yaml', judge.HUSKY)
    runs = [read_log(path) for path in sorted(data.glob('husky/flooring_*.csv'))]
    errors = []
    for run in runs:
        found = calibrate(load_robot(params), [other for other in runs if other is not run])
        wh = judge.predicted_wh(params, run, judge.values_of(found))
        errors.append(abs(wh * 3600 / (run.power_w @ run.spans()) - 1))
    assert len(errors) == 3 and mean(errors) <= 0.11

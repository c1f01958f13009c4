"""A calibration holds for what its logs covered, and for what the battery did not measure."""

import json
import math

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power.config.robot import load_robot
from sim_power.core.errors import InputError
from sim_power.core.files import shipped_file
from sim_power.devices.consumers.multirotor_physics import Multirotor
from support import recordings as r
from support.drives import ROVER, rover_file, rover_log, rover_watts, table, wander
from support.missions import constant, robot_file
from support.notices import codes
from support.packs import P
from support.reading import refusal
from support.reading import sim_power as command

DRONE = Multirotor(2.0, 9.8, math.pi / 16, 0.2, 1.225, 0.944, 1.044)  # thrice the usual drag


def calibrated(capsys, params, logs):
    out = params.with_name('out.yaml')
    code, _, errors = command(capsys, 'calibrate', params, *logs, '-o', out, '--force')
    assert code == 0, errors
    return out


def route(path, speed, points=((1000, 0, 0),), payload=0):
    rows = [f'{x},{y},{z},{speed},{payload}' for x, y, z in ((0, 0, 0), *points)]
    path.write_text('\n'.join(['x_m,y_m,z_m,speed_mps,payload_kg', *rows]))
    return path


def flight(folder, top):
    time = np.arange(181) / 2
    speed = top * np.sin(np.pi * time / 90) ** 2
    pairs = zip(speed, np.gradient(speed, time), strict=True)
    watts = [DRONE.watts((v, 0, 0), (a, 0, 0)) for v, a in pairs]
    columns = {'velocity_x_mps': speed, 'velocity_z_mps': 0, 'flying': 1}
    return table(folder / f'{top}.csv', time_s=time, power_w=watts, **columns)


def test_a_route_at_20_after_logs_up_to_12_is_refused_and_right_with_a_log_that_fast(
    capsys, tmp_path
):
    rotors = {'kind': 'multirotor_consumer', 'mass': 2.0, 'rotor_diameter': 0.25}
    params, logs = robot_file(tmp_path, P, rotors=rotors), [flight(tmp_path, v) for v in (8, 12)]
    fast = route(tmp_path / 'route.csv', 20, [(10_000, 0, 0)])
    out = calibrated(capsys, params, logs)
    for answer in (sim_power.simulate, lambda *files: sim_power.size(*files, 0.2)):
        with pytest.raises(InputError, match=r'speed of 20 m/s.* to 1[12]'):
            answer(out, fast)
    out = calibrated(capsys, params, [*logs, flight(tmp_path, 20)])
    assert load_robot(out).consumers['rotors'].settings.drag_area == approx(0.2, rel=0.03)
    cruise = DRONE.watts((20, 0, 0)) * 500 / 3600
    assert sim_power.simulate(out, fast).summary['energy_wh'] == approx(cruise, rel=0.02)


def test_beyond_real_flights_the_interval_covers_the_drag_that_they_left_open(
    capsys, data, tmp_path
):
    (params := tmp_path / 'drone.yaml').write_text(shipped_file('config/delivery.yaml').read_text())
    logs = [data / f'm100/flight_{number:03}.csv' for number in (87, 121, 233)]
    cruise = route(tmp_path / 'route.csv', 9, [(3000, 0, 0)])
    result = sim_power.simulate(calibrated(capsys, params, logs), cruise)
    low, high = result.summary['energy_interval_wh']
    assert 'beyond_calibration' in codes(result.notices)
    for drag in (0.05, 0.2):
        params.write_text(params.read_text().partition('    drag')[0] + f'    drag_area: {drag}\n')
        out = tmp_path / f'{drag}.yaml'
        command(capsys, 'calibrate', params, *logs, '-o', out, '--keep', 'rotors.drag_area')
        assert low < sim_power.simulate(out, cruise).summary['energy_wh'] < high


@pytest.fixture
def rover(capsys, tmp_path):
    """Calibrated on straight and level drives at up to 1.3 m/s, with no payload."""
    logs = [rover_log(tmp_path / f'{seed}.csv', seed, rate=2, idle=5.0) for seed in (0, 1)]
    return calibrated(capsys, rover_file(tmp_path, computer=constant(5)), logs)


def test_a_rover_is_refused_what_its_logs_lack_and_answers_the_rest(rover, tmp_path):
    path, square = tmp_path / 'route.csv', [(10, 0, 0), (10, 10, 0), (0, 10, 0), (0, 0, 0)]
    plain = sim_power.simulate(rover, route(path, 1.0))
    uncertainty = load_robot(rover).settings.energy_uncertainty
    assert plain.notices == []
    assert plain.summary['energy_interval_wh'][1] == approx(
        plain.summary['energy_wh'] * (1 + uncertainty)
    )
    beyond = {
        'a speed': (3.0,),
        'a mass': (1.0, [(1000, 0, 0)], 40),
        'a slope': (1.0, [(1000, 0, 100)]),
        'a rate of turn': (1.0, square),
    }
    for words, mission in beyond.items():
        with pytest.raises(InputError, match=f'has {words}'):
            sim_power.simulate(rover, route(path, *mission))


def test_a_little_more_payload_widens_the_interval_to_cover_losses_that_grow_faster(
    rover, tmp_path
):
    summary = sim_power.simulate(rover, route(tmp_path / 'route.csv', 1.0, payload=5)).summary
    as_copper_loss = (5 + 50 * 9.8 * 0.06 / 0.7 * 1.1**2) * 1000 / 3600
    assert summary['energy_interval_wh'][1] == approx(as_copper_loss, rel=0.02)


def test_a_replayed_bag_is_held_to_the_logs_too(rover, tmp_path):
    bag = r.Recorder()
    for time in np.arange(101) / 10:
        bag.add(time, '/odom', r.ODOMETRY, **r.odometry(100 + time, 3.0, x=3 * time))
    with pytest.raises(InputError, match='speed of 3 m/s'):
        sim_power.simulate(rover, bag.save(tmp_path / 'bag'))


def test_logs_at_one_speed_do_not_tell_what_a_slower_drive_takes(capsys, tmp_path):
    log = table(tmp_path / 'a.csv', time_s=np.arange(60), power_w=56, velocity_x_mps=1)
    out = calibrated(capsys, rover_file(tmp_path, computer=constant(10)), [log])
    with pytest.raises(InputError, match='has a speed'):
        sim_power.simulate(out, route(tmp_path / 'route.csv', 0.3))


def battery_log(path, volts=24.0, source=0.0):
    time, speed = wander(0, rate=2)
    amps = (source - rover_watts(time, speed, idle=30.0)) / volts
    return table(path, time_s=time, voltage_v=volts, current_a=amps, velocity_x_mps=speed)


def test_a_steady_source_is_added_to_what_the_battery_measured(capsys, tmp_path):
    tether = {'kind': 'power_source', 'power': 20.0}
    params = rover_file(tmp_path, computer=constant(5), tether=tether)
    log = battery_log(tmp_path / 'a.csv', source=20.0)
    found = json.loads(command(capsys, 'calibrate', params, log, '-o', params, '--json')[1])
    assert found['parameters']['computer.power_load'] == approx(30, rel=0.02)


def test_a_log_that_ends_under_the_charge_at_which_a_consumer_is_shed_is_refused(capsys, tmp_path):
    lidar = constant(10) | {'shed_percentage': 0.3}
    params = robot_file(
        tmp_path, {'preset': 'generic_li_ion', 'series': 6}, drive=ROVER, lidar=lidar
    )
    words = ('calibrate', params, log := tmp_path / 'a.csv', '-o', tmp_path / 'out.yaml', '--json')
    battery_log(log, volts=19.5)
    assert 'lidar is shed' in refusal(capsys, *words)
    battery_log(log, volts=23.5)
    assert codes(json.loads(command(capsys, *words)[1])['notices']) == ['no_interval']

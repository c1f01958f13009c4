"""`sim-power calibrate`, on robots whose losses are known."""

import json
import math
import sys

import numpy as np
import pytest
from pytest import approx

import sim_power
from sim_power.config.kinds import installed_kinds
from sim_power.config.robot import load_robot
from sim_power.devices.consumers.multirotor_physics import Multirotor
from sim_power.fit.consumers.calibration import calibrate
from sim_power.logs.formats import read_log
from support import recordings as r
from support.drives import DRONE, ROVER, rover_file, rover_log, rover_watts, table, wander
from support.missions import constant, robot_file
from support.notices import codes, only
from support.packs import P
from support.reading import refusal
from support.reading import sim_power as command

BLADE = """\
from dataclasses import dataclass

from sim_power import Consumer, ConsumerSettings, Input, param


@dataclass(frozen=True)
class BladeSettings(ConsumerSettings):
    watts: float = param(10.0, 'At 1 m/s.', minimum=0, fitted=True)
    exponent: float = param(1.0, 'Of the speed.', above=0, maximum=4, fitted=True)
    width: float = param(2.0, 'Not a loss.')


class Blade(Consumer):
    kind = 'blade'
    settings_type = BladeSettings
    speed = 0.0

    def inputs(self):
        return [Input('nav_msgs/msg/Odometry', 'wheels', self.on_odometry)]

    def on_odometry(self, message, time):
        self.speed = abs(message.twist.twist.linear.x)

    def demand(self):
        return self.settings.width * self.settings.watts * self.speed**self.settings.exponent
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / 'out.yaml'


@pytest.fixture
def run(capsys, out):
    def calibrated(params, logs, *flags):
        code, text, errors = command(
            capsys, 'calibrate', params, *logs, '-o', out, '--json', *flags
        )
        assert code == 0, errors
        return json.loads(text)

    return calibrated


@pytest.fixture
def refused(capsys, out):
    def line(params, logs):
        words = refusal(capsys, 'calibrate', params, *logs, '-o', out)
        assert not out.exists()
        return words

    return line


@pytest.fixture
def logs(tmp_path):
    """Each row costs time in every trial, so they are few unless a test needs close figures."""

    def write(*scales, rate=1, **truth):
        paths = (tmp_path / f'log{seed}.csv' for seed in range(len(scales)))
        return [rover_log(path, i, scales[i], rate, **truth) for i, path in enumerate(paths)]

    return write


def test_known_losses_are_found_and_the_file_predicts_another_drive(run, logs, tmp_path, out):
    truth = {'rolling': 0.06, 'efficiency': 0.7, 'idle': 25.0}
    found = run(rover_file(tmp_path, computer=constant(5)), logs(1, 1, 1, rate=5, **truth))
    assert found['parameters']['drive.rolling_resistance'] == approx(0.06, rel=0.03)
    assert found['parameters']['computer.power_load'] == approx(25, rel=0.01)
    assert 'drive.scrub_resistance' in found['undetermined']
    assert found['energy_error'] < 0.005 and found['warnings'] == []
    other = rover_log(tmp_path / 'other.csv', 9, **truth)
    result = sim_power.simulate(out, other, drive='motion')
    assert result.summary['energy_wh'] == approx(result.summary['measured_energy_wh'], rel=0.005)
    settings = load_robot(out).consumers['drive'].settings
    assert (settings.mass, settings.track_width, settings.scrub_resistance) == (50, 0.5, 0)


def test_hills_tell_the_efficiency_from_the_rolling_resistance(run, tmp_path):
    time, speed = wander(0, 200, rate=2)
    slope = 0.05 * np.sin(time / 7) ** 2
    watts = rover_watts(time, speed, rolling=0.04, efficiency=0.5, slope=slope)
    log = table(
        tmp_path / 'a.csv', time_s=time, power_w=watts, velocity_x_mps=speed, slope_rad=slope
    )
    found = run(rover_file(tmp_path), [log])['parameters']
    assert found['drive.efficiency'] == approx(0.5, rel=0.03)
    assert found['drive.rolling_resistance'] == approx(0.04, rel=0.05)


def test_one_speed_determines_one_parameter_and_the_rest_are_kept(run, tmp_path):
    params = rover_file(tmp_path, computer=constant(10), lidar=constant(4))
    log = table(tmp_path / 'a.csv', time_s=np.arange(60), power_w=56, velocity_x_mps=1)
    found = run(params, [log])
    assert found['parameters'] == approx({'drive.rolling_resistance': 0.06})
    assert {'computer.power_load', 'drive.efficiency'} < set(found['undetermined'])


def test_of_two_constant_loads_the_larger_takes_the_difference(run, logs, tmp_path):
    params = rover_file(tmp_path, lidar=constant(4), computer=constant(10))
    found = run(params, logs(1, 1, idle=30.0))
    assert found['parameters']['computer.power_load'] == approx(26, rel=0.01)
    assert 'lidar.power_load' in found['undetermined']


def test_a_rate_that_starts_under_the_idle_power_is_still_found(run, tmp_path):
    drive = {'kind': 'cmd_vel_consumer', 'consumer_idle_power': 5.0}
    time, speed = wander(0)
    log = table(
        tmp_path / 'a.csv', time_s=time, power_w=np.maximum(40 * speed, 5), velocity_x_mps=speed
    )
    found = run(rover_file(tmp_path, drive=drive), [log])
    assert found['parameters'] == approx({'drive.power_load_rate_x': 40}, rel=1e-3)


@pytest.mark.parametrize('given', [{}, {'hover_power': 200.0}], ids=['factors', 'hover_power'])
def test_a_drone_s_file_stays_in_the_terms_that_it_was_written_in(run, tmp_path, out, given):
    drone = {'kind': DRONE['kind'], 'mass': 2.0, 'rotor_diameter': 0.25, 'drag_area': 0.05} | given
    model = Multirotor(2.0, 9.8, math.pi / 16, 0.05, 1.225, 1.1 * 0.944, 1.1 * 1.044)
    time, speed = wander(0)
    speed, acceleration = 6 * speed, np.gradient(6 * speed, time)
    watts = [model.watts((v, 0, 0), (a, 0, 0)) for v, a in zip(speed, acceleration, strict=True)]
    columns = {'velocity_x_mps': speed, 'velocity_z_mps': 0, 'flying': 1}
    log = table(tmp_path / 'a.csv', time_s=time, power_w=watts, **columns)
    found = run(robot_file(tmp_path, P, rotors=drone), [log])
    expected = {'rotors.induced_factor': 1.1 * 0.944, 'rotors.profile_factor': 1.1 * 1.044}
    expected = {'rotors.hover_power': model.watts()} if given else expected
    assert found['parameters'] == approx(expected, rel=0.01)
    assert load_robot(out).notices == []


def test_a_users_consumer_calibrates_too(run, tmp_path, monkeypatch, request):
    (tmp_path / 'my_blade.py').write_text(BLADE)
    (info := tmp_path / 'my_blade-1.dist-info').mkdir()
    (info / 'METADATA').write_text('Name: my_blade\nVersion: 1\n')
    (info / 'entry_points.txt').write_text('[sim_power.consumers]\nblade = my_blade:Blade\n')
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: (sys.modules.pop('my_blade', None), installed_kinds.cache_clear()))
    time, speed = wander(0)
    log = table(tmp_path / 'a.csv', time_s=time, power_w=140 * speed**2.5, velocity_x_mps=speed)
    found = run(robot_file(tmp_path, P, blade={'kind': 'blade'}), [log])
    assert found['parameters'] == approx({'blade.watts': 70, 'blade.exponent': 2.5}, rel=1e-3)


def test_the_interval_is_students_t_times_the_errors_of_real_refits(run, logs, tmp_path, out):
    params, paths = rover_file(tmp_path), logs(0.95, 1.0, 1.02, 1.06)
    keep = ('--keep', 'drive.efficiency', '--keep', 'drive.copper_loss')
    excess = []
    for path in paths:
        run(params, [other for other in paths if other != path], *keep)
        anywhere = {'calibrated_speed_range': []}
        summary = sim_power.simulate(
            out, path, drive='motion', rows='start', overrides=anywhere
        ).summary
        excess.append(summary['measured_energy_wh'] / summary['energy_wh'] - 1)
    found = run(params, paths, *keep)
    assert found['energy_uncertainty'] == approx(2.353 * np.sqrt(np.mean(np.square(excess))), 0.02)
    assert load_robot(out).settings.energy_uncertainty == found['energy_uncertainty']


def test_one_log_gives_no_interval_and_takes_an_old_one_away(run, logs, tmp_path, out):
    (log,) = logs(1)
    found = run(rover_file(tmp_path, {'energy_uncertainty': 0.05}), [log, log])
    assert found['energy_uncertainty'] is None
    assert codes(found['notices']) == ['log_given_twice', 'no_interval']
    assert (
        'energy_interval_wh'
        not in sim_power.simulate(out, log, drive='motion', rows='start').summary
    )


@pytest.mark.parametrize('count', [3, 5])
@pytest.mark.parametrize(('scale', 'word'), [(1.25, 'more'), (0.5, 'less'), (1000, 'more')])
def test_the_log_that_disagrees_is_the_one_that_is_refused(
    refused, logs, tmp_path, count, scale, word
):
    line = refused(rover_file(tmp_path), logs(*[1.01, scale, 0.99, 1.0, 1.02][:count]))
    assert 'log1.csv' in line and f'% {word} ' in line


def test_a_standing_load_that_the_file_lacks_is_refused(refused, logs, tmp_path):
    line = refused(rover_file(tmp_path), logs(1, 1, idle=25.0))
    assert '25 W' in line and 'constant_consumer' in line


def hilly_log(path, seed, logged=1.0, delay=0, hills=(0.1, 5)):
    """`logged` multiplies the true slope, and the power comes `delay` rows late."""
    time, speed = wander(seed, 120, rate=2)
    slope = hills[0] * np.sin(time / hills[1] + seed)
    watts = np.roll(rover_watts(time, speed, idle=25.0, slope=slope), delay)
    return table(path, time_s=time, power_w=watts, velocity_x_mps=speed, slope_rad=logged * slope)


def test_standing_shows_the_constant_load_however_badly_the_motion_fits(run, tmp_path):
    paths = [hilly_log(tmp_path / f'{seed}.csv', seed, 0.0, hills=(0.04, 1)) for seed in range(3)]
    found = run(rover_file(tmp_path, computer=constant(12)), paths)['parameters']
    assert found['computer.power_load'] == approx(25, rel=0.05)
    assert 'drive.rolling_resistance' in found


@pytest.mark.parametrize(
    ('fault', 'words'), [({'logged': -1.0}, 'less as it climbs'), ({'delay': 6}, ' s after')]
)
def test_a_reversed_slope_and_a_late_power_are_refused(refused, tmp_path, fault, words):
    log = hilly_log(tmp_path / 'a.csv', 0, **fault)
    assert words in refused(rover_file(tmp_path, computer=constant(12)), [log])


def test_a_row_that_is_held_across_missing_rows_is_not_fitted(run, tmp_path):
    time, speed = wander(0, 120, rate=2)
    watts, kept = rover_watts(time, speed), (time <= 25) | (time >= 80)
    watts[time == 25] *= 3
    log = table(
        tmp_path / 'a.csv', time_s=time[kept], power_w=watts[kept], velocity_x_mps=speed[kept]
    )
    found = run(rover_file(tmp_path), [log], '--keep', 'drive.copper_loss')
    assert found['parameters']['drive.rolling_resistance'] == approx(0.06, rel=0.03)


def test_an_efficiency_that_would_be_over_one_is_refused_until_the_mass_is_right(
    run, refused, tmp_path
):
    log = [hilly_log(tmp_path / 'a.csv', 0)]
    line = refused(rover_file(tmp_path, drive=ROVER | {'mass': 100.0}, computer=constant(25)), log)
    assert 'drive.efficiency: ' in line and 'the mass' in line
    found = run(rover_file(tmp_path, computer=constant(25)), log)['parameters']
    assert found['drive.efficiency'] == approx(0.7, rel=0.05)


def test_one_robot_s_values_in_a_fleet_s_blocks_get_a_warning(run, logs, tmp_path, out):
    params = rover_file(tmp_path)
    params.write_text(params.read_text() + '/r2/drive: {ros__parameters: {payload: 0.0}}\n')
    shared, own = (run(params, logs(1), '--robot', robot)['notices'] for robot in ('r1', 'r2'))
    assert '/**/drive' in only(shared, 'values_shared_by_robots')
    assert '/**/drive' not in only(own, 'values_shared_by_robots')
    assert load_robot(out, namespace='r1').consumers['drive'].settings.rolling_resistance == 0.02


def test_a_bag_s_twist_is_read_in_the_consumer_s_frame(run, tmp_path):
    bag = r.Recorder()
    for time in np.arange(301) / 10:
        uphill = r.odometry(100 + time, 1.0, x=time)
        uphill['pose']['pose']['orientation'] = {'y': -math.sin(0.1), 'w': math.cos(0.1)}
        uphill['twist']['twist']['linear']['z'] = 0.1
        uphill['pose']['pose']['position']['z'] = 0.1 * time
        bag.add(time, '/odom', r.ODOMETRY, **uphill)
        state = {'current': -50 * 9.8 * (0.1 + 0.05 * math.hypot(1, 0.1)) / 0.7 / 24, 'voltage': 24}
        bag.add(time, '/battery_state', r.STATE, header=r.header(100 + time), **state)
    params = rover_file(tmp_path, drive=ROVER | {'twist_frame': 'parent'})
    found = run(params, [bag.save(tmp_path / 'bag')])
    assert found['parameters'] == approx({'drive.rolling_resistance': 0.05}, rel=1e-3)


def test_power_that_is_another_drives_is_refused(refused, tmp_path):
    time, speed = wander(0, 120, rate=2)
    log = table(tmp_path / 'a.csv', time_s=time, power_w=60 - 30 * speed, velocity_x_mps=speed)
    assert 'does not follow its motion' in refused(rover_file(tmp_path), [log])


@pytest.mark.parametrize('is_marked', [True, False])
def test_charging_is_no_load(run, tmp_path, is_marked):
    time, speed = wander(0, rate=2)
    columns = {'power_w': np.where(time < 8, -100, rover_watts(time, speed, idle=20.0))}
    columns |= {'docked': 1.0 * (time < 8)} if is_marked else {}
    log = table(tmp_path / 'a.csv', time_s=time, velocity_x_mps=speed, **columns)
    found = run(rover_file(tmp_path, computer=constant(5)), [log])
    assert found['parameters']['computer.power_load'] == approx(20, rel=0.02)
    assert ('charging_left_out' in codes(found['notices'])) != is_marked
    assert is_marked or ' 8 s ' in only(found['notices'], 'charging_left_out')


def test_a_fault_that_several_logs_share_is_named_once(run, tmp_path):
    paths = []
    for seed in range(3):
        time, speed = wander(seed, rate=1)
        watts = np.where(time < 8, -100, rover_watts(time, speed))
        paths.append(
            table(tmp_path / f'{seed}.csv', time_s=time, power_w=watts, velocity_x_mps=speed)
        )
    notices = run(rover_file(tmp_path), paths, '--keep', 'drive.efficiency')['notices']
    assert only(notices, 'charging_left_out').startswith(f'{paths[0]} and 2 more: ')


def test_a_bag_calibrates_by_the_consumers_own_topics(run, tmp_path):
    bag, drone = r.Recorder(), DRONE | {'odometry_topic': 'ekf', 'armed_topic': 'armed'}
    bag.add(9.95, '/armed', r.BOOL, data=True)
    for time in np.arange(301) / 10:
        bag.add(time, '/odom', r.ODOMETRY, **r.odometry(100 + time, 9.0, x=9 * time))
        bag.add(time, '/ekf', r.ODOMETRY, **r.odometry(100 + time))
        state = {'current': -10.0 * (time >= 10), 'voltage': 25.02}
        bag.add(time, '/battery_state', r.STATE, header=r.header(100 + time), **state)
    found = run(robot_file(tmp_path, P, rotors=drone), [bag.save(tmp_path / 'bag')])
    assert found['parameters'] == approx({'rotors.induced_factor': 2.0}, rel=1e-3)


def test_the_file_keeps_all_else_and_may_replace_itself(logs, tmp_path, capsys):
    lines = [
        '# Our rover, Größe M',
        'amcl: {ros__parameters: {max_particles: 2000}}',
        '/**/battery: {ros__parameters: {capacity: 10}}',
        '/**/drive:',
        '  ros__parameters:',
        '    kind: drive_consumer',
        '    rolling_resistance: 0.02  # from a table',
        '    mass: 40',
    ]
    (params := tmp_path / 'mine.yaml').write_bytes('\r\n'.join(lines).encode('cp1252'))
    flags = ('-o', params, '--set', 'drive.mass=50', '--plot', tmp_path / 'fit.svg')
    code, text, _ = command(capsys, 'calibrate', params, *logs(1, 1.02), *flags)
    assert code == 0 and 'Not determined by the logs' in text
    written = params.read_text(encoding='utf-8').splitlines()
    assert [written[i] for i in (0, 1, 3, 4, 5)] == [lines[i] for i in (0, 1, 3, 4, 5)]
    assert written[6].endswith('# calibrated, was 0.02  # from a table')
    assert load_robot(params).consumers['drive'].settings.mass == 50
    assert 'log1.csv' in (tmp_path / 'fit.svg').read_text()


def test_a_value_that_two_consumers_share_is_not_changed_for_both(logs, tmp_path, out, capsys):
    params = rover_file(tmp_path, computer=(bare := {'kind': 'constant_consumer'}), lidar=bare)
    params.write_text(params.read_text() + '/**:\n  ros__parameters:\n    power_load: 3.0\n')
    line = refusal(capsys, 'calibrate', params, *logs(1, idle=30.0), '-o', out)
    assert "move it into each node's own block" in line


@pytest.mark.parametrize(
    ('columns', 'words'),
    [
        ({'power_w': 20}, 'has no motion'),
        ({'power_w': 20, 'velocity_x_mps': 0}, 'has no motion, as its speeds are zero'),
        ({'velocity_x_mps': 1}, 'has no measured power'),
        ({'velocity_x_mps': 1, 'current_a': -2}, 'its current has no voltage'),
        ({'velocity_x_mps': 1, 'power_w': 0}, 'has no measured power, as it draws none'),
    ],
)
def test_a_log_with_no_motion_or_no_power_is_refused(logs, tmp_path, out, capsys, columns, words):
    out.write_text('mine')
    bad = table(tmp_path / 'bad.csv', time_s=np.arange(30), **columns)
    line = refusal(capsys, 'calibrate', rover_file(tmp_path), *logs(1), bad, '-o', out, '--force')
    assert 'bad.csv' in line and words in line
    assert out.read_text() == 'mine'


def test_bad_flags_are_refused(logs, tmp_path, out, capsys):
    words = ('calibrate', rover_file(tmp_path), *(paths := logs(1)), '-o')
    assert 'is an input' in refusal(capsys, *words, paths[0])
    assert 'did you mean drive.efficiency' in refusal(capsys, *words, out, '--keep', 'efficiency')
    assert 'nothing to fit' in refusal(capsys, *words, out, '--keep', 'drive')


def test_progress_only_grows(logs, tmp_path):
    shares, robot = [], load_robot(robot_file(tmp_path, P, drive=ROVER))
    calibrate(
        robot, [read_log(logs(1, rate=5)[0])], progress=lambda what, share: shares.append(share)
    )
    assert shares == sorted(shares) and 0 < shares[0] < 0.2 < shares[-1] <= 1

"""What else a bag holds shows where a topic is wrong: odometry, a gauge or the recorder's time."""

import math

import numpy as np
import pytest

import sim_power
from support.recordings import EPOCH, ODOMETRY, STATE, TWIST, Recorder, header, odometry

STAMPED = 'geometry_msgs/msg/TwistStamped'
TICKS = np.arange(301) / 5.0
PACK = 'kind: battery, capacity: 10.0, constant_coef: 25.2, linear_coef: -4.2, resistance: 0.05'


@pytest.fixture
def run(tmp_path):
    def simulate(bag, **options):
        robot, path = tmp_path / 'robot.yaml', tmp_path / 'bag'
        robot.write_text(
            f'/**/battery:\n  ros__parameters: {{{PACK}}}\n/**/drive:\n'
            '  ros__parameters: {kind: cmd_vel_consumer, power_load_rate_x: 100.0}\n'
        )
        return sim_power.simulate(robot, path if path.exists() else bag.save(path), **options)

    return simulate


def joules(result):
    return result.summary['energy_wh'] * 3600.0


def drive(command, speed, odom='/odom', cmd_vel='/cmd_vel'):
    bag = Recorder()
    for t in TICKS:
        bag.add(t, cmd_vel, TWIST, linear={'x': command(t)})
        bag.add(t, odom, ODOMETRY, **odometry(EPOCH + t, speed(t)))
    return bag


@pytest.mark.parametrize('odom', ['/odom', '/diff_drive_controller/odom', '/odometry/filtered'])
@pytest.mark.parametrize('until', [0, 20])
def test_travel_that_nothing_commands_is_refused_and_each_fix_holds(run, odom, until):
    bag = drive(lambda t: float(t < until), lambda t: 1.0, odom)
    for t in TICKS:
        bag.add(t, '/cmd_vel_out', TWIST, linear={'x': 1.0})
    with pytest.raises(sim_power.InputError, match=r'does not command.*/cmd_vel_out'):
        run(bag)
    assert joules(run(bag, gaps='hold')) == pytest.approx(6000.0, rel=0.005)
    assert joules(run(bag, gaps='off')) == pytest.approx(100.0 * until, abs=1.0)
    renamed = run(bag, overrides={'drive.cmd_vel_topic': '/cmd_vel_out'})
    assert joules(renamed) == pytest.approx(6000.0, rel=0.005)


@pytest.mark.parametrize(
    'speed',
    [
        lambda t: float(1.5 < t < 11.5),
        lambda t: math.exp(-max(t - 10.0, 0.0) / 8.0),
        lambda t: float(t < 10.0) + 0.05 * math.sin(1000.0 * t * t),
    ],
    ids=['late', 'coasting', 'noisy'],
)
def test_a_robot_that_follows_its_commands_is_costed_by_them(run, speed):
    result = run(drive(lambda t: float(t < 10.0), speed))
    assert (joules(result), result.warnings) == (pytest.approx(1000.0, rel=0.005), [])


def with_no_twist(until, where):
    bag = Recorder()
    for t in TICKS:
        bag.add(t, '/cmd_vel', TWIST, linear={'x': float(t < until)})
        bag.add(t, '/odom', ODOMETRY, **odometry(EPOCH + t, **where(t)))
    return bag


@pytest.mark.parametrize(
    'where', [lambda t: {'x': t}, lambda t: {'y': t + 5.0 * (t > 40), 'yaw': math.pi / 2}]
)
def test_travel_that_only_the_pose_shows_is_refused_and_can_be_costed(run, where):
    bag = with_no_twist(30, where)
    with pytest.raises(sim_power.InputError, match='does not command'):
        run(bag)
    assert joules(run(bag, gaps='hold')) == pytest.approx(6000.0, rel=0.005)


def test_turns_that_only_the_pose_shows_are_refused(run):
    with pytest.raises(sim_power.InputError, match='does not command'):
        run(with_no_twist(0, lambda t: {'yaw': t}), overrides={'drive.power_load_rate_yaw': 8.0})


def test_a_pose_that_follows_the_commands_or_jumps_needs_no_twist(run):
    result = run(with_no_twist(30, lambda t: {'x': min(t, 30.0) + 2.0 * (t // 7)}))
    assert (joules(result), result.warnings) == (pytest.approx(3000.0, rel=0.005), [])


@pytest.mark.parametrize('own', ['', '/r1'])
def test_another_robots_travel_is_not_this_ones(run, own):
    bag = drive(lambda t: float(t < 10.0), lambda t: 1.0, '/r2/odom', f'{own}/cmd_vel')
    result = run(bag, overrides={'drive.cmd_vel_topic': f'{own}/cmd_vel'})
    assert joules(result) == pytest.approx(1000.0, rel=0.005)


@pytest.mark.parametrize('factor', [0.5, 1.0, 3.0])
def test_commands_stamped_with_the_date_run_on_the_simulators_time(run, factor):
    bag = Recorder()
    for t in TICKS:
        speed, wall = float(t < 30.0), t / factor
        twist = {'linear': {'x': speed}}
        bag.add(wall, '/cmd_vel', STAMPED, header=header(EPOCH + wall), twist=twist)
        bag.add(wall, '/odom', ODOMETRY, **odometry(9.0 + t, speed))
    assert joules(run(bag)) == pytest.approx(3000.0, rel=0.005)


def discharge(change, pace=1.0):
    """Return 2.5 Ah out of 10 Ah in 1800 s. `change` gives the fields to replace at a time."""
    bag, charge = Recorder(), 10.0
    for t in range(0, 1801, 5):
        amps = 8.0 if t % 120 < 60 else 2.0
        state = {'voltage': 21.0 + 0.42 * charge - 0.05 * amps, 'current': -amps, 'charge': charge}
        state |= {'percentage': charge / 10.0, 'present': True, 'header': header(EPOCH + t)}
        bag.add(t / pace, '/battery_state', STATE, **state | change(t, state))
        charge -= amps * 5.0 / 3600.0
    return bag


def drawn(run, bag, **options):
    result = run(bag, topic='/battery_state', **options)
    assert (result.summary['duration_s'], result.warnings) == (pytest.approx(1800.0), [])
    return 10.0 * (1.0 - result.summary['final_percentage'])


@pytest.mark.parametrize('left', [{'voltage': 0.0, 'current': 0.0}, {'voltage': 24, 'current': -1}])
def test_a_pack_that_is_not_present_gives_no_readings(run, left):
    bag = discharge(lambda t, s: {**left, 'present': False} if 600 < t < 840 else {})
    with pytest.raises(sim_power.InputError, match='no readings from 600 s to 840 s'):
        drawn(run, bag)
    assert drawn(run, bag, gaps='hold') == pytest.approx(2.5, rel=0.1)


@pytest.mark.parametrize(
    'change',
    [
        lambda t, s: {'present': False},
        lambda t, s: {'present': t < 600},
        lambda t, s: {'charge': s['charge'] + 0.8 * (t > 900)},
        lambda t, s: {'charge': s['charge'] - 3.0 * (t > 900)},
        lambda t, s: {'charge': max(s['charge'], 9.0)},
        lambda t, s: {'charge': s['charge'] + 0.3 * math.sin(t * t)},
        lambda t, s: {'charge': s['charge'] * 1000.0},
        lambda t, s: {'charge': s['percentage'] * 100.0},
        lambda t, s: {'charge': 0.0, 'percentage': 0.0},
    ],
    ids=['unset', 'cleared', 'swap', 'jump', 'stuck', 'noisy', 'mAh', 'percent', 'empty'],
)
def test_a_field_that_says_nothing_leaves_the_current_be(run, change):
    assert drawn(run, discharge(change)) == pytest.approx(2.5, rel=0.001)


def test_a_current_that_the_charge_contradicts_is_refused(run):
    bag = discharge(lambda t, s: {'current': s['current'] / 2.0})
    with pytest.raises(sim_power.InputError, match='charge falls 2 times as fast'):
        drawn(run, bag)
    assert drawn(run, bag, columns={'discharged_ah': 'charge'}) == pytest.approx(2.5, rel=0.001)
    assert drawn(run, bag, columns={'discharged_ah': ''}) == pytest.approx(1.25, rel=0.001)


def test_a_current_that_the_percentage_contradicts_is_refused(run):
    bag = discharge(lambda t, s: {'current': s['current'] / 2.0, 'charge': math.nan})
    with pytest.raises(sim_power.InputError, match='its own percentage shows at least 25%'):
        drawn(run, bag)
    assert drawn(run, bag, drive='current') == pytest.approx(1.25, rel=0.001)


@pytest.mark.parametrize('has_clock', [True, False])
def test_a_simulated_battery_with_a_time_scale_is_run_by_its_current(run, has_clock):
    bag = discharge(lambda t, s: {'current': s['current'] / 2.0})
    for t in range(0, 1801, 5) if has_clock else ():
        bag.clock(t, EPOCH + t)
    scale = {} if has_clock else {'time_scale': 2.0}
    result = run(bag, topic='/battery_state', overrides=scale)
    assert result.summary['final_percentage'] == pytest.approx(0.875, rel=0.001)


@pytest.mark.parametrize(('field', 'name'), [('current', 'current_ma'), ('voltage', 'voltage_mv')])
@pytest.mark.parametrize('gauge', [{}, {'charge': 0.0, 'percentage': 0.0}])
def test_thousandths_are_refused_until_they_are_named(run, field, name, gauge):
    bag = discharge(lambda t, s: {field: 1000.0 * s[field], **gauge})
    with pytest.raises(sim_power.InputError, match=f'implausible.*{name}'):
        drawn(run, bag)
    assert drawn(run, bag, columns={name: field}) == pytest.approx(2.5, rel=0.001)


@pytest.mark.parametrize('gauge', [{}, {'charge': 0.0}])
@pytest.mark.parametrize(('unit', 'pace'), [(0.001, 1.0), (1.0, 0.001), (1.0, 0.1)])
def test_the_gauge_tells_wrong_stamps_from_a_slow_simulation(run, gauge, unit, pace):
    bag = discharge(lambda t, s: {'header': header(1.0 + unit * t), **gauge}, pace)
    assert drawn(run, bag) == pytest.approx(2.5, rel=0.001)


@pytest.mark.parametrize('topic', ['/battery_state', None])
def test_stamps_that_hardly_move_are_refused_if_nothing_explains_them(run, topic):
    bag = discharge(lambda t, s: {'header': header(1 + t / 1000), 'charge': 0, 'percentage': 0})
    bag.add(0.0, '/cmd_vel', TWIST)
    with pytest.raises(sim_power.InputError, match=r'span 1\.8 s of a recording of 1800 s'):
        run(bag, topic=topic)

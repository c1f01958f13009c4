"""What `PowerSystem.move` makes of poses and speeds that come at rates of their own."""

import math
import random
from types import SimpleNamespace as Fields

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem
from sim_power.core.geometry import Pose
from support.missions import constant
from support.packs import P

DRIVE = {'kind': 'drive_consumer', 'mass': 50.0, 'track_width': 0.5, 'scrub_resistance': 0.3}
BODY = {'kind': 'mechanical_energy_consumer', 'mass': 50.0, 'friction': 0.5}
COMMANDED = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 100.0}
CRUISE, START = 14.0, 25 / 0.7  # W at 1 m/s, and J to reach it
RATES = [(100, 30), (100, 10), (100, 70), (50, 30), (50, 25), (20, 10), (10, 1)]


def robot(drive=DRIVE, **others):
    return PowerSystem({'battery': P, 'drive': drive, **others})


def joules(system):
    summary = system.summary()
    assert system.notices == []
    return summary['consumers_wh']['drive'] * 3600


def run(system, seconds, loop, motion, rate=None):
    """Give the latest of `motion`, which is new `rate` times a second, before each step."""
    rate = rate or loop
    for tick in range(round(seconds * loop)):
        system.move(**motion(tick * rate // loop / rate))
        system.step(1 / loop)
    return system


def ahead(time):
    return {'position': (time, 0, 0)}


def command(x):
    return Fields(linear=Fields(x=x, y=0.0, z=0.0), angular=Fields(x=0.0, y=0.0, z=0.0))


@pytest.mark.parametrize(('loop', 'rate'), RATES)
def test_a_position_that_is_slower_than_the_loop_shows_its_speed(loop, rate):
    seconds = 20 if rate > 1 else 100
    system = run(robot(), seconds, loop, ahead, rate)
    assert joules(system) == approx(seconds * CRUISE + START, rel=0.02)


def test_a_fast_robot_s_late_poses_are_no_teleports():
    system = run(robot(), 40, 50, lambda time: ahead(8 * time), 47)
    assert joules(system) == approx(320 * CRUISE + 64 * START, rel=0.02)


def test_a_loop_that_begins_between_two_poses_shows_no_sprint():
    system = run(robot(), 100, 20, lambda time: ahead((time + 0.25) // 0.5 * 0.5))
    assert joules(system) == approx(100 * CRUISE + START, rel=0.02)


@pytest.mark.parametrize(('loop', 'rate'), [(50, 30), (50, 10)])
@pytest.mark.parametrize('speed', [0, 1])
def test_so_does_an_orientation(loop, rate, speed):
    def pose(time):
        at = Pose.planar(2 * speed * math.sin(time / 2), -2 * speed * math.cos(time / 2), time / 2)
        return at._asdict()

    given = robot()
    given.step(1)
    given.move(linear=(speed, 0, 0), angular=(0, 0, 0.5))
    given.step(30)
    assert joules(run(robot(), 30, loop, pose, rate)) == approx(joules(given), rel=0.02)


def test_slow_poses_do_not_shake_a_body_that_pays_for_every_swing():
    system = run(robot(BODY), 30, 50, ahead, 30)
    assert joules(system) == approx(29 * 12.5, rel=0.02)


@pytest.mark.parametrize(('loop', 'rate'), [(50, 50), (50, 30), (50, 10)])
def test_poses_that_stop_and_go_cost_each_start_and_nothing_between(loop, rate):
    def place(time):
        return {'position': (time // 15 * 10 + max(time % 15 - 5, 0), 0, 0)}

    system = run(robot(), 50, loop, place, rate)
    assert joules(system) == approx(3 * (10 * CRUISE + START), rel=0.02)


@pytest.mark.parametrize('zeros', [{}, {'linear': (0, 0, 0)}], ids=['once', 'always'])
def test_positions_take_over_from_a_speed_of_zero(zeros):
    system = robot()
    system.move(linear=(0, 0, 0))
    run(system, 100, 10, lambda time: ahead(time) | zeros)
    assert joules(system) == approx(100 * CRUISE + START, rel=0.02)


def test_positions_that_stand_still_end_an_old_speed():
    system = robot()
    system.move(linear=(1, 0, 0))
    system.step(10)
    run(system, 100, 10, lambda time: ahead(10))
    assert joules(system) == approx(10 * CRUISE, rel=0.025)


@pytest.mark.parametrize('pose', ['zeros', 'noisy', 'sideways', 'slow'])
def test_a_speed_holds_beside_poses_that_do_not_gainsay_it(pose):
    noise = random.Random(0)
    motions = {
        'zeros': lambda time: {'linear': (1, 0, 0), 'position': (0, 0, 0)},
        'noisy': lambda time: ahead(time + noise.gauss(0, 0.02)),
        'sideways': lambda time: {'position': (0, time, 0)},
        'slow': lambda time: ahead(time // 0.5 * 0.5),
    }
    system = robot(COMMANDED)
    system.move(linear=(1, 0, 0))
    assert joules(run(system, 20, 20, motions[pose])) == approx(2000)


def test_rare_positions_are_refused_where_their_lag_matters_and_speeds_mend_it():
    def drive(steps, speeds, **others):
        system = robot(**others)
        system.move(position=(0, 0, 0), **speeds)
        for step in range(1, steps + 1):
            system.step(60)
            system.move(position=(60 * step, 0, 0), **speeds)
        return joules(system)

    for steps in (1, 2):
        with pytest.raises(InputError, match=r'too far apart.*linear and angular'):
            drive(steps, {})
    assert drive(2, {'linear': (1, 0, 0)}) == approx(120 * CRUISE)
    assert drive(60, {}) == approx(3600 * CRUISE, rel=0.02)
    assert drive(10, {}, pc=constant(100)) > 0


@pytest.mark.parametrize(('rest', 'dt'), [(5, 10), (5, 0.01), (0.02, 0.02)])
@pytest.mark.parametrize('is_told', [False, True])
def test_a_robot_that_has_stood_pays_for_its_start(rest, dt, is_told):
    system = robot()
    if is_told:
        system.move(linear=(0, 0, 0))
    system.step(rest)
    system.move(linear=(2, 0, 0))
    for _ in range(round(10 / dt)):
        system.step(dt)
    assert joules(system) == approx(20 * CRUISE + 4 * START, rel=0.01)


@pytest.mark.parametrize('dt', [60, 0.05])
def test_a_robot_that_moves_off_after_a_stop_command_pays_for_it(dt):
    system = robot(COMMANDED)
    system.send('cmd_vel', command(0.0))
    system.move(linear=(1, 0, 0))
    for _ in range(round(60 / dt)):
        system.step(dt)
    assert joules(system) == approx(6000, rel=0.01)


def test_coasting_after_a_stop_command_is_free():
    system = robot(COMMANDED)
    system.move(linear=(1, 0, 0))
    system.send('cmd_vel', command(0.0))
    assert joules(run(system, 5, 10, lambda time: {'linear': (1 - time / 5, 0, 0)})) == 0


def surging(time):
    return {'position': (time - 1.6 * math.sin(time / 2), 0, 0)}


def surging_speed(time):
    return {'linear': (1 - 0.8 * math.cos(time / 2), 0, 0)}


@pytest.mark.parametrize('drive', [DRIVE, BODY], ids=['drive', 'body'])
@pytest.mark.parametrize(('loop', 'rate'), [(50, 47), (50, 30), (60, 25), (50, 10)])
def test_late_poses_of_a_changing_speed_cost_what_that_speed_does(drive, loop, rate):
    wanted = joules(run(robot(drive), 60, loop, surging_speed))
    assert joules(run(robot(drive), 60, loop, surging, rate)) == approx(wanted, rel=0.01)


@pytest.mark.parametrize(('loop', 'rate'), [(50, 5), (50, 2), (2, 2), (1, 1)])
def test_poses_too_rare_to_show_gentle_braking_are_refused(loop, rate):
    with pytest.raises(InputError, match='too far apart'):
        joules(run(robot(), 60, loop, surging, rate))


def test_commands_need_a_heading_beside_positions_that_leave_the_x_axis():
    with pytest.raises(InputError, match='the orientation too'):
        joules(run(robot(COMMANDED), 20, 10, lambda time: {'position': (0, time, 0)}))
    north = run(robot(COMMANDED), 20, 10, lambda t: Pose.planar(0, t, math.pi / 2)._asdict())
    assert joules(north) == approx(2000, rel=0.01)
    aside = run(robot(), 20, 10, lambda time: {'position': (0, time, 0)})
    assert joules(aside) == approx(joules(run(robot(), 20, 10, ahead)), rel=0.01)


@pytest.mark.parametrize(('loop', 'rate'), [(50, 40), (30, 20), (20, 15)])
def test_late_poses_of_hard_braking_cost_what_that_speed_does(loop, rate):
    speed = run(robot(DRIVE), 60, loop, lambda time: {'linear': (1 - 0.8 * math.cos(time), 0, 0)})
    poses = run(
        robot(DRIVE), 60, loop, lambda time: {'position': (time - 0.8 * math.sin(time), 0, 0)}, rate
    )
    assert joules(poses) == approx(joules(speed), rel=0.01)

"""One motion, published in each convention, gives one energy. Two motions give a fault."""

import math
import random
from types import SimpleNamespace as Message

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem
from sim_power.core.geometry import Pose
from support.motion import fields
from support.packs import P

LOADS = {
    'drive': {'kind': 'drive_consumer', 'mass': 50.0, 'track_width': 0.5},
    'body': {'kind': 'mechanical_energy_consumer', 'mass': 50.0, 'inertia': [1, 2, 3]}
    | {'regeneration_efficiency': 0.5},
    'drone': {'kind': 'multirotor_consumer', 'mass': 2.0, 'rotor_diameter': 0.25},
    'thruster': {'kind': 'thruster_consumer', 'propeller_diameter': 0.2},
}
ROBOT = {'battery': P} | {name: load | {'odometry_topic': 'odom'} for name, load in LOADS.items()}


def odometry(time, heading=0.0, speed=1.0, slope=0.1, ned=False, frd='', parent=False, at=0.0):
    """A straight climb. NED's angles are worked out here, and not by the package's rotations."""
    flat = speed * math.cos(slope)
    world = (flat * math.cos(heading), flat * math.sin(heading), speed * math.sin(slope))
    roll, pitch, yaw = 0.0, -slope, heading
    if ned:
        world, pitch, yaw = (world[1], world[0], -world[2]), slope, math.pi / 2 - heading
    if ned != bool(frd):
        roll = math.pi
    place = Pose.from_angles(tuple(at + part * time for part in world), roll, pitch, yaw)
    linear = world if parent else (speed, 0.0, 0.0)
    return Message(
        header=Message(frame_id='r1/odom_ned' if ned else 'odom'),
        child_frame_id=frd or 'base_link',
        pose=Message(pose=Message(position=fields(place[0]), orientation=fields(place[1]))),
        twist=Message(twist=Message(linear=fields(linear), angular=fields((0.0, 0.0, 0.0)))),
    )


def run(messages, seconds=10, rate=20, robot=ROBOT):
    system = PowerSystem(robot)
    if 'thruster' in robot:
        system.send('cmd_thrust', Message(data=31.0))
    for tick in range(seconds * rate):
        system.send('odom', messages(tick / rate, tick))
        system.step(1 / rate)
    return system.summary()['consumers_wh']


@pytest.mark.parametrize(
    'form',
    [
        {'ned': True, 'frd': 'base_link_frd'},
        {'ned': True, 'frd': 'base_link'},
        {'ned': True},
        {'frd': 'base_link_frd'},
    ],
    ids=str,
)
def test_odometry_in_ned_or_frd_gives_the_watts_of_ros_frames(form):
    wh = run(lambda time, _: odometry(time, 0.7, **form), 3)
    assert wh == approx(run(lambda time, _: odometry(time, 0.7), 3))
    assert wh['drive'] * 1200 == approx(490 * (0.02 + math.sin(0.1)) / 0.7)


@pytest.mark.parametrize(
    ('motion', 'rate'),
    [
        ({}, 20),
        ({'heading': math.pi}, 20),
        ({'heading': 2.0}, 1),
        ({'speed': 0.3, 'slope': 0.02}, 10),
        ({'heading': 1.0, 'ned': True, 'frd': 'base_link_frd'}, 10),
    ],
    ids=str,
)
def test_a_twist_in_the_parent_frame_gives_the_same_energy_from_the_start(motion, rate):
    right = run(lambda time, _: odometry(time, **motion), 10, rate)
    wh = run(lambda time, _: odometry(time, parent=True, **motion), 10, rate)
    assert wh == approx(right, rel=0.005)


def noisy(message, rng, metres, speed):
    for field, sigma in ((message.pose.pose.position, metres), (message.twist.twist.linear, speed)):
        field.x, field.y, field.z = (rng.gauss(v, sigma) for v in (field.x, field.y, field.z))
    return message


@pytest.mark.parametrize('parent', [False, True])
@pytest.mark.parametrize('metres', [0.02, 0.3])
def test_noise_neither_hides_the_frame_nor_looks_like_two_robots(parent, metres):
    rng, robot = random.Random(1), {'battery': P, 'drive': ROBOT['drive']}

    def message(time, _):
        return noisy(odometry(time, 0.3, parent=parent), rng, metres, 0.02)

    wh = run(message, 60, robot=robot)
    assert wh['drive'] * 60 == approx(83.9, rel=0.02)


@pytest.mark.parametrize(('other', 'every'), [({'speed': 0.0}, 2), ({'speed': 1.5, 'at': 5.0}, 10)])
@pytest.mark.parametrize('load', LOADS)
def test_two_robots_odometry_on_one_topic_is_refused(load, other, every):
    def message(time, tick):
        return odometry(time, slope=0.0, **({} if tick % every else other))

    with pytest.raises(InputError, match='mixed_odometry'):
        run(message, 6, robot={'battery': P, load: ROBOT[load]})


@pytest.mark.parametrize(
    ('load', 'size'), [('drive', {'track_width': 0.5}), ('body', {'inertia': [1, 1, 1]})]
)
def test_a_size_is_needed_once_turns_take_energy_that_matters(load, size):
    def energy(speed, turn, **values):
        bare = {'kind': LOADS[load]['kind'], 'mass': 50.0}
        lossy = bare | ({'friction': 1.0} if load == 'body' else {})
        system = PowerSystem({'battery': P, load: lossy | values})
        system.move(linear=(speed, 0, 0), angular=(0, 0, turn))
        system.step(15)
        return system.summary()['energy_wh']

    with pytest.raises(InputError, match=f'add the line "{next(iter(size))}: '):
        energy(0, 1)
    assert energy(0, 1, **size) > 0
    assert energy(1, 0.2) == approx(energy(1, 0.2, **size), rel=0.002)

"""A dock detector that is sent poses and forces, in a `PowerSystem`."""

import math
import random
from contextlib import suppress
from types import SimpleNamespace as Message

import pytest

from sim_power import InputError, PowerSystem
from support.notices import codes, only
from support.packs import P
from support.stepped import data, odometry, pose

DOCK = '/model/docking_station/pose'
FIXED = {'dock_poses': [0, 0, 0], 'pose_timeout': 1e3}

either_source = pytest.mark.parametrize('source', ['odometry', 'tf'])


class Port:
    """Places a charging port by odometry or by TF."""

    def __init__(self, source='odometry', **values):
        detector = {'pose_source': source, **values}
        nodes = {'battery': P | {'initial_percentage': 0.5}, 'dock_detector': detector}
        self.system, self.source = PowerSystem(nodes), source
        if source == 'tf':
            self._link('/tf_static', 'base_link', 'charging_port', pose(z=0.5))

    def _link(self, topic, parent, child, place):
        seconds, nanoseconds = divmod(round(self.system.part.bus.time * 1e9), 10**9)
        header = Message(frame_id=parent, stamp=Message(sec=seconds, nanosec=nanoseconds))
        transform = Message(translation=place.position, rotation=place.orientation)
        link = Message(header=header, child_frame_id=child, transform=transform)
        self.system.send(topic, Message(transforms=[link]))

    def move(self, x=0, y=0, z=0):
        """Return whether it is then docked."""
        if self.source == 'tf':
            self._link('/tf', 'map', 'base_link', pose(x, y, z - 0.5))
        else:
            self.system.send('ground_truth/odom', odometry(x=x, y=y, z=z))
        return self.system.step(0.1).docked

    @property
    def status(self):
        with suppress(InputError):
            self.system.step(0)
        return self.system.part.detectors[0].status


@either_source
def test_wandering_on_the_contacts_is_one_docking_and_one_release(source):
    port = Port(source)
    port.system.send(DOCK, pose())
    assert [port.move(x) for x in (0.04, 0.06, 0.04, 0.06, 0.08)] == [True] * 4 + [False]
    assert port.status == '8.0 cm from the contacts, limit 5.0'


@either_source
def test_the_offset_turns_with_the_dock_and_a_floor_higher_is_not_docked(source):
    port = Port(source, docking_station_offset_x=0.32)
    port.system.send(DOCK, pose(1, 2, yaw=math.pi / 2))
    assert [port.move(1.32, 2), port.move(1, 2.32), port.move(1, 2.32, 3)] == [False, True, False]


@pytest.mark.parametrize(
    ('source', 'named'),
    [
        ('odometry', 'no odometry on /ground_truth/odom'),
        ('tf', 'no transform from map to charging_port'),
    ],
)
def test_what_is_missing_is_named(source, named):
    port = Port(source)
    assert DOCK in port.status
    with pytest.raises(InputError, match='dock_input_missing'):
        for _ in range(30):
            port.move()
    line = only(port.system.notices, 'dock_input_missing')
    assert DOCK in line
    port.system.reset()
    port.system.send(DOCK, pose())
    assert port.status.startswith(named)
    assert not port.system.docked


@either_source
def test_a_stale_pose_is_not_docked(source):
    port = Port(source, dock_poses=[0, 0, 0])
    assert port.move(0) and port.move(0)
    with pytest.raises(InputError, match='dock_input_stale'):
        port.system.step(2)
    assert not port.system.docked
    assert 'dock_input_stale' in codes(port.system.notices)
    assert port.move(0)


def test_poses_every_two_seconds_keep_it_docked():
    port = Port(dock_poses=[0, 0, 0])
    for _ in range(4):
        assert port.move(0) and port.system.step(1.9).docked
    assert port.system.notices == []


@pytest.mark.parametrize('seed', range(3))
def test_a_noisy_contact_force_gives_one_docking_and_ends_when_it_is_lifted(seed):
    port = Port(dock_poses=[0, 0, 0], contact_force_topic='f', min_contact_force=100.0)
    draws, system = random.Random(seed), port.system

    def docked(newtons, steps):
        for _ in range(steps):
            system.send('f', data([newtons()]))
            system.send('ground_truth/odom', odometry())
            yield system.step(0.02).docked

    states = list(docked(lambda: draws.gauss(196, 68), 500))
    assert states[10] and states == sorted(states)
    assert not list(docked(lambda: 0.0, 30))[-1]


def test_a_dead_dock_gives_no_current():
    port = Port(**FIXED)
    port.move(0)
    assert port.system.step(0).current_a > 0
    port.system.set('dock_detector', dock_powered=False)
    assert port.system.step(0).current_a == 0
    assert 'no power' in port.status


def test_bouncing_contacts_repeat_from_their_seed():
    port, runs = Port(**FIXED), []
    for seed in (1, 1, 2):
        port.system.reset()
        port.system.set('dock_detector', contact_bounce=0.5, fault_seed=seed)
        port.move(0)
        runs.append([port.system.step(1).current_a for _ in range(30)])
    assert runs[0] == runs[1] != runs[2]
    assert 5 < runs[0].count(0) < 25


def test_forces_that_are_missing_bad_or_stale_do_not_dock():
    port = Port(dock_poses=[0, 0, 0], contact_force_topic='f')
    system = port.system
    assert port.move(0)
    system.set('dock_detector', min_contact_force=80.0)
    assert port.status.startswith('no forces on /f')
    for forces, reason in (([], 'it is empty'), ([90.0, math.nan], 'the force is nan')):
        with pytest.raises(InputError, match=reason):
            system.send('f', data(forces))
        assert not system.docked
    for _ in range(2):
        system.send('f', data([50.0, 30.0]))
        assert port.move(0)
    with pytest.raises(InputError, match='/f is stale'):
        for _ in range(20):
            port.move(0)
    assert not system.docked

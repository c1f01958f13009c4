"""`sim_power.PowerSystem`, as a program that has no ROS uses it."""

import copy
import math
import pickle
import re
import runpy
from pathlib import Path
from types import SimpleNamespace as Fields

import numpy as np
import pytest
import yaml
from pytest import approx

import sim_power
from sim_power import InputError, PowerSystem, Profile
from sim_power.config.kinds import KINDS, consumer_kind
from sim_power.core.geometry import Pose
from support.missions import constant, robot_file
from support.notices import codes, only
from support.packs import LI_ION, SLOPED, P

ROOT = Path(__file__).parents[2]
DRIVE = {'kind': 'drive_consumer', 'mass': 50.0}
CRUISE = 50 * 9.80665 * 0.02 / 0.7  # W at 1 m/s
DOCK = {'kind': 'dock_detector', 'dock_poses': [1.0, 2.0, 0.0]}
BANK = {
    'bank': {'kind': 'battery_bank', 'batteries': ['a', 'b']},
    'a': {'kind': 'battery', **SLOPED},
    'b': {'kind': 'battery', **SLOPED, 'initial_percentage': 0.7},
}
EVERYTHING = BANK | {
    'drive': DRIVE,
    'lidar': constant(300) | {'shed_percentage': 0.8},
    'generator': {'kind': 'power_source', 'power': 50, 'fuel_wh': 20, 'start_percentage': 0.82},
    'dock': DOCK,
}


def twist(x):
    return Fields(linear=Fields(x=x, y=0.0, z=0.0), angular=Fields(x=0.0, y=0.0, z=0.0))


def drive_joules(system):
    return system.summary()['consumers_wh']['drive'] * 3600


@pytest.mark.parametrize('dt', [0.5, 3600])
def test_a_draw_holds_until_the_next_whatever_the_step(dt):
    system = PowerSystem({'battery': P, 'pc': constant(24)})
    system.draw('legs', 96)
    for _ in range(round(3600 / dt)):
        state = system.step(dt)
    assert (state.time_s, state.percentage, state.current_a) == approx((3600, 0.5, -5))
    assert (state.loads_w, state.powered, state.docked) == ({'pc': 24, 'legs': 96}, True, False)
    assert system.summary()['consumers_wh'] == approx({'pc': 24, 'legs': 96})
    assert system.notices == []


def test_a_file_its_content_and_the_short_form_are_the_same_system(tmp_path):
    path = robot_file(tmp_path, SLOPED, pc=constant(24))
    forms = (
        path,
        str(path),
        yaml.safe_load(path.read_text()),
        {'battery': SLOPED, 'pc': constant(24)},
    )
    states = [PowerSystem(form, overrides={'capacity': 20}).step(600) for form in forms]
    assert states == states[:1] * 4
    assert states[0].percentage == approx(1 - 24 / 25.1 / 6 / 20, abs=1e-4)


@pytest.mark.parametrize('nodes', [{'battery': LI_ION}, BANK], ids=['pack', 'bank'])
def test_steps_give_simulate_s_summary_up_to_a_cut_off(nodes):
    nodes = nodes | {'pc': constant(20), 'sun': {'kind': 'power_source', 'power': 15.0}}
    watts = np.random.default_rng(0).uniform(0, 400, 600)
    planned = sim_power.simulate(nodes, Profile(np.arange(600) * 20.0, loads_w={'legs': watts}))
    system, end = PowerSystem(nodes), planned.summary['duration_s']
    for row, load in enumerate(watts[: math.floor(end / 20) + 1]):
        system.draw('legs', load)
        system.step(min(20.0, end + 1e-4 - 20 * row))
    summary = system.summary()
    assert summary.keys() == planned.summary.keys()
    assert summary['ended_by'] == planned.summary['ended_by'] != 'profile'
    for key, figure in planned.summary.items():
        if key not in ('ended_by', 'packs'):
            assert summary[key] == approx(figure, rel=1e-5, abs=1e-7, nan_ok=True), key


def test_a_consumer_s_name_replaces_what_it_computes_and_is_still_switched():
    system = PowerSystem({'battery': P, 'drive': DRIVE | {'shed_percentage': 0.5}})
    system.move(linear=(1, 0, 0))
    system.step(100)
    system.draw('drive', 240)
    assert system.step(100).loads_w == {'drive': 240}
    assert drive_joules(system) == approx(100 * CRUISE + 24000, rel=1e-3)
    system.set('drive', enabled=False)
    assert system.step(100).loads_w == {'drive': 0}
    system.set('drive', enabled=True)
    state = system.step(1e5)
    assert (state.percentage, state.shed, state.loads_w) == (approx(0.5), ('drive',), {'drive': 0})


@pytest.mark.parametrize('dt', [0.01, 0.25, 7, 70])
def test_a_change_of_speed_costs_its_kinetic_energy_whatever_the_step(dt):
    system = PowerSystem({'battery': P, 'drive': DRIVE})
    for speed in (0, 2):
        system.move(linear=(speed, 0, 0))
        for _ in range(round(70 / dt)):
            system.step(dt)
    assert drive_joules(system) == approx(140 * CRUISE + 100 / 0.7, rel=5e-3)
    assert system.notices == []


def test_poses_alone_cost_what_their_speeds_do():
    def run(by_pose):
        system = PowerSystem({'battery': P, 'drive': DRIVE | {'scrub_resistance': 0.3}})
        for tick in range(1000):
            angle = 0.2 * tick / 10
            place = Pose.planar(5 * math.sin(angle), 5 - 5 * math.cos(angle), angle)
            if by_pose:
                system.move(position=place.position, orientation=place.orientation)
            else:
                system.move(linear=(1, 0, 0), angular=(0, 0, 0.2))
            for _ in range(2):
                system.step(0.05)
        return system

    by_pose = run(by_pose=True)
    assert drive_joules(by_pose) == approx(drive_joules(run(by_pose=False)), rel=0.03)
    by_pose.step(10)
    assert by_pose.step(1000).loads_w == {'drive': 0}


@pytest.mark.parametrize('steps', [(0.1, 0.2), (0.01, 0.1), (0.5, 2.0)])
def test_poses_at_uneven_times_show_a_steady_speed(steps):
    system, time = PowerSystem({'battery': P, 'drive': DRIVE}), 0
    system.move(position=(0, 0, 0))
    while time < 200:
        for dt in steps:
            time = system.step(dt).time_s
            system.move(position=(time, 0, 0))
    assert drive_joules(system) == approx(time * CRUISE + 25 / 0.7, rel=0.02)


@pytest.mark.parametrize(('dt', 'metres'), [(0.02, 2.5), (1.0, 100)])
def test_a_teleport_costs_nothing_and_a_fast_start_is_believed(dt, metres):
    body = {'kind': 'mechanical_energy_consumer', 'mass': 50.0}
    system = PowerSystem({'battery': P, 'drive': DRIVE, 'body': body})
    for tick in range(200):
        system.move(position=(metres * (tick >= 100), 0, 0))
        system.step(dt)
    assert system.summary()['energy_wh'] == 0
    for tick in range(100):
        system.move(position=(metres + 10 * dt * tick, 0, 0))
        state = system.step(dt)
    assert state.loads_w['drive'] == approx(10 * CRUISE, rel=0.01)


def test_what_is_sent_still_times_out_beside_the_motion():
    def joules(moves):
        system = PowerSystem(ROOT / 'config/drone.yaml', {'rotors.input_timeout': 1.0})
        (rotors,) = (d for d in system.devices.values() if hasattr(d.settings, 'hover_speed'))
        names = rotors.settings.joints
        system.send('joint_states', Fields(name=names, velocity=[60.0] * len(names), effort=[]))
        if moves:
            system.move(linear=(0, 0, 0))
        system.step(4)
        return system.summary()['energy_wh'] * 3600

    assert joules(moves=True) == approx(joules(moves=False)) and 150 < joules(moves=True) < 300


@pytest.mark.parametrize('dt', [0.05, 10, 40])
def test_a_robot_that_crosses_a_dock_within_a_step_charges_there(dt):
    system = PowerSystem({'battery': P | {'initial_percentage': 0.5}, 'dock': DOCK})
    system.move(position=(0.8, 2, 0), linear=(0.01, 0, 0))
    for _ in range(round(40 / dt)):
        system.step(dt)
    assert system.summary()['charger_wh'] * 3600 == approx(12 * 240, rel=0.01)


def test_a_bank_s_extremes_include_the_end_of_its_first_pack_whatever_the_step():
    first = SLOPED | {'kind': 'battery', 'capacity': 1.0, 'resistance': 0.1}
    bank = BANK['bank'] | {'policy': 'priority'}
    system = PowerSystem({'bank': bank, 'a': first, 'b': BANK['b']})
    system.draw('legs', 40)
    system.step(3000)
    volts, summary = (21 + math.sqrt(21**2 - 16)) / 2, system.summary()
    assert (summary['min_voltage_v'], summary['max_current_a']) == approx((volts, 40 / volts))


class Toll(sim_power.Consumer):
    """It draws a watt for each metre from the origin, and its handler is a closure."""

    kind, x = 'toll', 0.0

    def inputs(self):
        def hear(message, time):
            self.x = message.pose.pose.position.x

        return [sim_power.Input('nav_msgs/msg/Odometry', 'odom', hear)]

    def demand(self):
        return self.x


@pytest.mark.parametrize('twin', [PowerSystem.copy, lambda s: pickle.loads(pickle.dumps(s))])
def test_a_user_s_consumer_follows_the_place_and_is_copied_with_its_handler(monkeypatch, twin):
    monkeypatch.setitem(KINDS, 'toll', consumer_kind(Toll))
    system = PowerSystem({'battery': P, 'toll': {}})
    system.move(linear=(1, 0, 0))
    trial = twin(system)
    trial.step(100)
    assert trial.summary()['energy_wh'] * 3600 == approx(5000, rel=2e-3)
    assert system.devices['toll'].metered.consumer.x == 0


def test_speeds_move_the_pose_on_so_a_climb_costs_its_height():
    body = {'kind': 'mechanical_energy_consumer', 'mass': 10.0, 'ignore_first_duration': 0.0}
    system = PowerSystem({'battery': P, 'drive': body})
    system.move(linear=(0, 0, 0.5))
    system.step(100)
    assert drive_joules(system) == approx(10 * 9.80665 * 50, rel=2e-3)


def test_a_message_times_out_within_a_long_step():
    drive = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 240, 'command_duration': 0.1}
    system = PowerSystem({'battery': SLOPED, 'drive': drive})
    system.send('cmd_vel', twist(1.0))
    assert system.step(60).loads_w == {'drive': 0}
    assert drive_joules(system) == approx(24)
    assert system.summary()['max_current_a'] == approx(9.71, abs=0.01)


def test_move_leaves_a_topic_to_send():
    system = PowerSystem(
        {'battery': P, 'drive': {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 10}}
    )
    system.move(linear=(1, 0, 0))
    system.step(10)
    system.send('/cmd_vel', twist(3.0))
    system.step(10)
    assert drive_joules(system) == approx(100 + 3)


@pytest.mark.parametrize('source', ['tf', 'odometry'])
def test_a_detector_docks_by_the_pose_and_lets_go_within_a_step(source):
    half = P | {'initial_percentage': 0.5}
    system = PowerSystem({'battery': half, 'dock': DOCK | {'pose_source': source}})
    system.move(linear=(0, 0, 0), position=(0, 0, 0))
    assert not system.step(10).docked
    system.move(position=(1, 2, 0))
    state = system.step(360)
    assert (state.docked, system.docked, state.percentage) == (True, True, approx(0.6))
    system.move(linear=(0.1, 0, 0))
    state = system.step(360)
    assert (state.docked, state.percentage) == (False, approx(0.6, abs=3e-4))
    assert system.notices == []
    with pytest.raises(InputError, match='/dock decides'):
        system.docked = True


def test_a_weak_dock_is_set_by_hand_and_counts_in_the_most_power():
    system = PowerSystem({'battery': SLOPED | {'charger_power': 50, 'max_discharge_current': 10}})
    system.draw('legs', 80)
    assert system.step(0).max_power_w == approx(247)
    system.docked = True
    assert system.step(0).max_power_w == approx(297)
    system.step(3600)
    assert system.summary()['charger_wh'] == approx(50)


@pytest.mark.parametrize(('share', 'cutoff'), [(0.99, None), (1.01, 'cutoff_voltage')])
def test_the_most_power_counts_a_source_and_is_where_it_cuts_off(share, cutoff):
    source = {'kind': 'power_source', 'power': 400}
    system = PowerSystem({'battery': SLOPED | {'cutoff_voltage': 24.2}, 'tether': source})
    most = system.step(0.0).max_power_w
    assert most == approx(24.2 * 20 + 400)
    system.draw('legs', share * most)
    state = system.step(0.001)
    assert (state.cutoff, state.sources_w) == (cutoff, {'tether': 400})


def test_a_pack_is_swapped_by_its_parameters():
    system = PowerSystem(BANK | {'bank': BANK['bank'] | {'policy': 'priority'}})
    system.draw('legs', 100)
    system.set('a', present=False)
    assert system.step(600).packs['a'].percentage == 1
    system.set('b', set_percentage=0.9)
    packs = system.step(0).packs
    assert (packs['a'].present, packs['b'].percentage) == (False, approx(0.9))
    assert system.summary()['packs']['b']['min_percentage'] < 0.64


def play(system):
    system.move(linear=(1, 0, 0))
    system.draw('arm', 30)
    states = [system.step(50) for _ in range(6)]
    system.set('lidar', power_load=200)
    return [*states, system.step(50), system.summary()]


@pytest.mark.parametrize(
    'twin', [PowerSystem.copy, copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(twin):
    system = PowerSystem(EVERYTHING)
    play(system)
    before, trial = system.summary(), twin(system)
    future = play(trial)
    assert system.summary() == before
    assert play(system) == future
    assert future[-2].shed == ('lidar',) and future[-1]['sources_wh']['generator'] > 0


def test_a_copy_of_a_bus_has_the_same_future_too():
    system = PowerSystem(EVERYTHING)
    play(system)
    bus, before = system.part.bus, system.summary()
    trial = bus.copy()
    trial.step(5000)
    assert system.summary() == before
    bus.step(5000)
    assert (bus.joules, bus.events, bus.extremes) == (trial.joules, trial.events, trial.extremes)


def test_a_reset_starts_again_with_the_parameters_as_they_were_set():
    system, fresh = PowerSystem(EVERYTHING), PowerSystem(EVERYTHING, {'lidar.power_load': 200})
    play(system)
    system.reset()
    assert play(system) == play(fresh)


def test_it_gives_the_notices_of_the_file_and_of_the_run():
    battery = P | {'floor_percentage': 0.5, 'low_percentage': 0.01}
    system = PowerSystem({'battery': battery, 'pc': constant(240)})
    system.step(3600)
    assert codes(system.notices) == ['low_under_critical', 'floor_used']
    assert '120 Wh' in only(system.notices, 'floor_used')


@pytest.mark.parametrize(
    ('call', 'words'),
    [
        (lambda s: s.step(math.nan), 'dt is nan'),
        (lambda s: s.step(-1), 'dt is -1'),
        (lambda s: s.step(math.inf), 'dt is inf'),
        (lambda s: s.step(1e6), 'from 0 to 500000'),
        (lambda s: s.step('1'), "dt is '1'"),
        (lambda s: s.draw('legs', math.nan), "'legs' is nan"),
        (lambda s: s.draw('legs', None), "'legs' is None"),
        (lambda s: s.draw('legs', np.ones(2)), "'legs' is array"),
        (lambda s: s.draw(['legs'], 1.0), 'give it as text'),
        (lambda s: s.draw('generator', 5.0), 'give -5'),
        (lambda s: s.move(linear=(1, 0)), 'give 3 finite'),
        (lambda s: s.move(linear=1.0), 'give 3 finite'),
        (lambda s: s.move(linear=(1, 0, 0), position=(math.nan, 0, 0)), 'position is'),
        (lambda s: s.move(angular=(0, 0, 1e4)), 'up to 500'),
        (lambda s: s.move(orientation=(0, 0, 0, 0)), 'all zeros'),
        (lambda s: s.send('odon', None), 'did you mean /odom'),
        (lambda s: s.send('odom', Fields()), 'fields of nav_msgs/msg/Odometry'),
        (lambda s: s.send('lidar/power_load_cmd', Fields(data=math.nan)), 'power_load'),
        (lambda s: s.send('power/charger_present', Fields(data=True)), '/dock decides'),
        (lambda s: s.set('lidr', enabled=False), 'did you mean lidar'),
        (lambda s: s.set('lidar', enabled=False, power_lod=1), 'did you mean power_load'),
        (lambda s: s.set('lidar', power_load=math.nan), 'out of range'),
        (lambda s: s.set('a', mode='energy'), 'read-only'),
        (lambda s: PowerSystem(None), "a parameter file's path"),
        (lambda s: PowerSystem({}), 'is empty'),
        (lambda s: PowerSystem({'capacity': 10}), 'is not a node'),
        (lambda s: PowerSystem({'battery': {'capacty': 1}}), 'did you mean capacity'),
        (lambda s: PowerSystem({'battery': {}}, {'capacity': math.nan}), 'overrides: '),
        (lambda s: PowerSystem(BANK, battery='c'), 'with battery'),
    ],
)
def test_a_bad_argument_is_refused_with_its_fix_and_changes_nothing(call, words):
    system, untouched = PowerSystem(EVERYTHING), PowerSystem(EVERYTHING)
    for each in (system, untouched):
        each.move(linear=(0.5, 0, 0))
        each.step(1)
    with pytest.raises(InputError, match=re.escape(words)):
        call(system)
    assert system.step(10) == untouched.step(10)


def test_the_page_s_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / 'docs/python.md').read_text(encoding='utf-8')
    exec(re.findall('```python\n(.*?)```', page, re.S)[0], {})
    assert capsys.readouterr().out.endswith(' []\n')


def test_in_the_mujoco_example_the_sagging_pack_slows_the_rover_and_never_cuts_off(capsys):
    pytest.importorskip('mujoco', reason='MuJoCo, which only this example needs, is not installed')
    ended = runpy.run_path(str(ROOT / 'examples/mujoco_rover.py'))
    speeds = [float(speed) for speed in re.findall(r'([\d.]+) m/s', capsys.readouterr().out)]
    assert speeds == sorted(speeds, reverse=True) and speeds[-1] < 0.8 * speeds[0]
    assert ended['share'] < 0.9 and ended['speeds'][0] == approx(ended['speeds'][1], rel=0.02)
    assert ended['power'].summary()['ended_by'] == 'profile'

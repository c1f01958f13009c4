"""Importing Project AirSim's battery and YARP's load cells."""

import math

import pytest

from sim_power.battery.settings import make_battery
from sim_power.core.errors import InputError
from support.notices import only
from support.sources import AIRSIM, YARP, imported, left_out

ROTORS = AIRSIM.replace('simple-discharge', 'rotor-power-discharge').replace(
    '"enabled": true,\n      "parent', '"rotor-power-coefficient": 1.3, "parent'
)


def test_simple_discharge():
    nodes, notices = imported(AIRSIM)
    battery = make_battery(nodes['/battery'])
    assert battery.percentage == pytest.approx(30000 / 36000)
    assert battery.time_remaining(0.0) == pytest.approx(7500)
    assert list(nodes) == ['/battery'] and nodes['/battery'].frame_id == 'Body'
    assert "id 'Pack' (sensors[1])" in only(notices, 'setting_not_imported')


def test_missing_keys_take_airsims_defaults():
    text = '{"sensors": [{"type": "battery", "battery-mode": "simple-discharge-mode"}]}'
    settings = imported(text)[0]['/battery']
    assert (settings.total_capacity, settings.drain_rate) == (100, 0.02)
    settings = imported(text.replace('"type"', '"total-battery-capacity": 400, "type"'))[0]
    assert make_battery(settings['/battery']).percentage == 0.25


def test_rotors_draw_what_they_draw_in_airsim():
    nodes, notices = imported(ROTORS)
    rotors, turns = nodes['/rotors'], 100.0
    torque = 0.04 * 1.225 * turns**2 * 0.25**5 / math.tau
    assert rotors.torque_coefficient * (math.tau * turns) ** 2 == pytest.approx(torque, rel=1e-5)
    assert (rotors.rotor_power_coefficient, rotors.joints) == (1.3, ('front', 'rear'))
    assert nodes['/battery'].mode == 'energy'
    assert left_out(notices) == ['id', 'battery-drain-rate-on-start']


def test_each_kind_of_propeller_gets_a_consumer():
    nodes, _ = imported(ROTORS.replace('0.25', '0.5', 1))
    big, small = nodes['/rotors'], nodes['/rotors_2']
    assert (big.joints, small.joints) == (('front',), ('rear',))
    assert big.torque_coefficient / small.torque_coefficient == pytest.approx(32, rel=1e-5)


def test_the_last_of_two_keys_counts_as_in_airsim():
    nodes, notices = imported(AIRSIM.replace('"id": "Pack"', '"battery-drain-rate-on-start": 9'))
    assert nodes['/battery'].drain_rate == 4
    assert "battery-drain-rate-on-start '9'" in only(notices, 'setting_not_imported')


def test_a_disabled_sensor_does_not_drain():
    nodes, _ = imported(AIRSIM.replace('true', 'False'))
    assert make_battery(nodes['/battery']).time_remaining(0.0) == math.inf


def test_a_hash_starts_a_comment_as_in_airsim_but_not_inside_text():
    text = AIRSIM.replace('// at', '# "at').replace('"Body",\n', '"a#True//",  // it\'s #1\n')
    assert imported(text)[0]['/battery'].frame_id == 'a#True//'


def test_the_robots_of_a_scene_become_namespaces():
    actors = ','.join(f'{{"name": "Drone{i}", "robot-config": {AIRSIM}}}' for i in (1, 2))
    assert list(imported(f'{{"actors": [{actors}]}}')[0]) == ['/Drone1/battery', '/Drone2/battery']


def test_load_cells():
    nodes, notices = imported(YARP)
    cells = nodes['/l_sole_load_cells']
    assert cells.load_cell_names == ('lf', 'rf', 'lr', 'rr')
    assert cells.load_cell_x == (0.1, 0.1, -0.1, -0.1)
    assert cells.load_cell_y == (0.05, -0.05, 0.05, -0.05)
    assert (cells.load_cell_z, cells.period, cells.frame_id) == ((0, 0, 0, 0), 0.01, 'l_sole')
    assert left_out(notices) == ['name', 'device']
    assert 'robot_name.ini' in only(notices, 'part_not_imported')
    assert imported(YARP.replace('period 10', ''))[0]['/l_sole_load_cells'].period == 0.02


@pytest.mark.parametrize(
    ('old', 'new'),
    [
        ('loadCellX ', 'loadcellx = '),
        ('loadCellZ (0 0 0 0)', 'loadCellZ\t(0,0,0,0)'),
        ('(lf rf lr rr)', '("lf", "rf", \\\n  "lr", "rr")'),
        ('linkName l_sole', 'linkName "l_sole" // the foot'),
        ('[DRIVER]', '[ driver ]'),
        ('period 10', 'period 1e1\nperiod 1e1'),
    ],
)
def test_other_spellings_of_the_ini_mean_the_same(old, new):
    assert imported(YARP.replace(old, new))[0] == imported(YARP)[0]


@pytest.mark.parametrize(
    ('text', 'old', 'new', 'message'),
    [
        (AIRSIM, '30000,', '30000', 'source:22: not valid JSON'),
        (AIRSIM, '30000', '30000,5', 'source:21: .*decimal point'),
        (
            AIRSIM,
            '30000',
            'NaN',
            r'source: sensors\[1\]: battery-capacity-on-start: .*out of range',
        ),
        (AIRSIM, '3.6e4', '-1', r'source: sensors\[1\]: total-battery-capacity: -1 is out of'),
        (AIRSIM, '3.6e4', '[1]', r'source: sensors\[1\]: total-battery-capacity .*plain value'),
        (AIRSIM, '3.6e4', '{{ joules }}', 'source:20: .*unexpanded Jinja'),
        (AIRSIM, 'simple-discharge-mode', 'simple', r'\[1\]: battery-mode: .*write one of'),
        ('{"actors": [{"robot-config": "a.jsonc"}]}', '', '', "import its robot, 'a.jsonc'"),
        (YARP, '(0 0 0 0)', '(0 0 0)', 'source:14: loadCellZ has 3 entries; give 4'),
        (YARP, '(0 0 0 0)', '(0,1 0,2)', 'source:14: .*decimal commas'),
        (YARP, '(0 0 0 0)', '(0 0 0 0', 'source:14: .*not closed'),
        (YARP, '(0 0 0 0)', '(0 0 0 x)', "source:14: loadCellZ: 'x' is not a number"),
        (YARP, 'loadCellZ', '# loadCellZ', 'has no loadCellZ'),
        (YARP, 'period 10', 'period 10\nperiod 20', 'source:7: period is also given on line 6'),
        ('[DRIVER]\ndevice gazebo_imu\n', '', '', "source:2: .*device is 'gazebo_imu'"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_imported_gets_its_line_and_the_fix(text, old, new, message):
    with pytest.raises(InputError, match=message):
        imported(text.replace(old, new))

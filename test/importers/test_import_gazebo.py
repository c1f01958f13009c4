"""Importing Gazebo's batteries."""

import csv
import math
import re

import pytest

from sim_power.battery.settings import make_battery
from sim_power.core.errors import InputError
from support.notices import codes, only
from support.sources import (
    FULL,
    RECORDED,
    SDF,
    SLOPE,
    URDF,
    classic,
    imported,
    left_out,
    linear,
    model,
    plugin,
    ros_battery,
    said,
    world,
)


def pack(*plugins):
    nodes, notices = imported(world(model(*plugins)))
    return nodes['/battery'], notices


def test_the_imported_pack_follows_gazebos_recording(data):
    nodes, _ = imported(SDF)
    battery, now = make_battery(nodes['/battery']), 0.0
    with open(data / 'gazebo_linear_battery/constant_25w.csv') as file:
        rows = [(float(row['time_s']), float(row['voltage_v'])) for row in csv.DictReader(file)]
    errors = []
    for time, volts in (row for row in rows if 30 < row[0] < 2640):
        battery.step(time - now, nodes['/load'].power_load)
        now = time
        errors.append(abs(battery.voltage - volts))
    assert max(errors) < 0.005


@pytest.mark.parametrize(
    'attributes',
    [
        'filename="libignition-gazebo-linearbatteryplugin-system.so" name="x"',
        'filename=" ignition-gazebo-linearbatteryplugin-system " name="x"',
        'filename="/opt/lib/libgz-sim8-linearbatteryplugin-system.so.8" name="x"',
        'filename="mine" name="ignition::gazebo::systems::LinearBatteryPlugin"',
    ],
)
def test_every_name_of_the_plugin_is_known(attributes):
    assert pack(linear(attributes=attributes))[0] == pack(linear())[0]


def overcounted_run_time(tags, dt=0.01):
    """Step the plugin's equations: the percentage loses the last 100 steps' charge each step."""
    charge, capacity = tags['initial_charge'], tags['capacity']
    percentage, volts, amps, history = charge / capacity, tags['voltage'], 0.0, []
    while percentage >= 0.0:
        amps += (tags['power_load'] / volts - amps) * dt / tags['smooth_current_tau']
        history.append(amps * dt / 3600.0)
        charge -= history[-1]
        percentage -= sum(history[-100:]) / capacity
        volts = tags[FULL] + tags[SLOPE] * (1 - charge / capacity) - tags['resistance'] * amps
    return len(history) * dt


@pytest.mark.parametrize('changes', [{'power_load': 5}, {'initial_charge': 0.9, 'power_load': 3}])
def test_without_the_fix_both_run_times_are_given(changes):
    settings, notices = pack(linear(**changes))
    line = only(notices, 'gazebo_drained_too_fast')
    written, as_run = map(float, re.findall(r'(\d+) s\b', line))
    assert as_run == pytest.approx(overcounted_run_time(RECORDED | changes), rel=0.01)
    watts = changes['power_load']
    assert make_battery(settings).advance(1e6, watts) == pytest.approx(written, abs=1)
    hurried = settings.changed({'time_scale': re.search(r'time_scale: (\d+\.\d)', line)[1]})
    assert make_battery(hurried).advance(1e6, watts) == pytest.approx(as_run, rel=0.01)


def test_with_the_fix_or_in_gazebo_classic_there_is_one_run_time():
    assert 'gazebo_drained_too_fast' not in codes(pack(linear(fix_issue_225=1))[1])
    in_classic = pack(linear(attributes='filename="libLinearBatteryPlugin.so"'))[1]
    assert set(codes(in_classic)) == {'setting_not_imported'}
    assert '100 times' in only(pack(linear(power_load=None))[1], 'gazebo_drained_too_fast')


def test_missing_tags_take_gazebos_defaults():
    settings, notices = pack(linear(**dict.fromkeys(RECORDED) | {'voltage': 48, 'capacity': 5}))
    battery = make_battery(settings)
    assert (battery.voltage, battery.percentage, battery.energy_wh) == (48, 1, 240)
    assert (settings.resistance, settings.smooth_current_tau) == (0, 1)
    assert FULL in only(notices, 'source_unclear') and 'move' in only(
        notices, 'differs_from_source'
    )


def test_too_much_initial_charge_is_a_full_pack():
    settings, notices = pack(linear(initial_charge=2.5))
    assert settings.initial_charge == 1.8 and '2.5' in only(notices, 'source_unclear')


def test_the_charging_time_becomes_a_current():
    settings, notices = pack(linear(enable_recharge='True', charging_time=3))
    assert settings.charge_current == 0.6 and settings.allow_charging
    assert '90%' in only(notices, 'differs_from_source')
    settings, notices = pack(linear(enable_recharge='false', charging_time=3))
    assert not settings.allow_charging and 'charging_time' in left_out(notices)
    assert pack(linear(enable_recharge=0, power_load=-5))[0].allow_charging


def test_every_tag_that_is_not_carried_over_is_listed():
    more = '<capacity>9</capacity><!-- <colour>red</colour> --><Resistance>1</Resistance>'
    text = linear(more, capacity=' 1.8\n', resistance=None, soc_threshold=0.5, start_on_motion=1)
    settings, notices = pack(text)
    assert (settings.capacity, settings.resistance) == (1.8, 0)
    dead = ['soc_threshold', 'start_on_motion']
    assert left_out(notices) == ['battery_name', 'voltage', *dead, 'capacity', 'Resistance']
    repeated, misspelt = said(notices, 'setting_not_imported').split('\n')[-2:]
    assert 'line 9' in repeated and 'resistance?' in misspelt


def test_commented_plugins_and_things_named_battery_are_not_batteries():
    noise = f'<!-- old -- {linear(capacity=99)} --><joint name="battery"/><link name="battery"/>'
    assert imported(world(model(noise, linear())))[0] == imported(SDF)[0]
    with pytest.raises(InputError, match='no battery plugin outside comments'):
        imported(world(model(noise)))


def test_an_unknown_battery_plugin_is_named():
    other = classic('solar_battery', 'sun')
    assert "'solar_battery' (line 4)" in only(pack(other, linear())[1], 'part_not_imported')
    with pytest.raises(InputError, match='solar_battery'):
        pack(other)


def test_several_models_become_namespaces():
    included = f'<include><uri>model://cart/</uri>{linear(capacity=4)}</include>'
    outer = model(model(linear(capacity=5), name='arm'), name='3rd')
    twins = model(linear(capacity=2), name='r-1'), model(linear(capacity=3), name='r 1')
    nodes, _ = imported(world(*twins, included, outer, model(name='wall')))
    capacities = {name: s.capacity for name, s in nodes.items() if name.endswith('/battery')}
    names = ['/r_1/battery', '/r_1_2/battery', '/cart/battery', '/n3rd/arm/battery']
    assert capacities == dict(zip(names, (2, 3, 4, 5), strict=True))
    assert len(nodes) == 8


def test_two_batteries_get_two_buses_and_a_thruster_draws_from_the_one_it_names():
    attributes = 'filename="gz-sim-thruster-system" name="gz::sim::systems::Thruster"'
    thruster = plugin(attributes, {'battery_name': 'aux', 'power_load': 5})
    nodes, notices = imported(world(model(thruster, linear(), linear(battery_name='aux'))))
    second = {name for name, settings in nodes.items() if settings.power_bus == 'power_2'}
    assert second == {'/battery_2', '/load_2', '/thruster'}
    assert 'at 30 W' in said(notices, 'gazebo_drained_too_fast', '/battery_2')
    assert set(codes(notices)) == {'gazebo_drained_too_fast', 'setting_not_imported'}


@pytest.mark.parametrize(
    ('text', 'message'),
    [
        (linear(capacity=None), 'source:1: .*has no capacity'),
        (linear(capacity='1,8'), 'source:6: capacity: .*decimal point'),
        (linear(capacity=0), 'source:6: capacity: 0 is out of range'),
        (linear(capacity='<value>1</value>'), 'source:6: .*one plain value'),
        (linear(voltage=None, **{FULL: None}), f'has no {FULL}'),
        (linear(**{SLOPE: 3}), 'source:5: .*rise as the pack drains'),
        (linear(**{SLOPE: -25.2}), 'source:5: .*zero at 50% charge; write the empty voltage minus'),
        (ros_battery(linear_coef=-100.8), 'source:5: linear_coef: .*zero at 75% charge'),
        (linear(enable_recharge=1, charging_time=0), 'charging_time: 0 is out of range'),
        (linear(fix_issue_225='si'), 'write true or false'),
        (classic('battery_consumer', 'lamp'), 'consumers but no battery'),
        ('<include><uri>model://cart</uri></include>', "'model://cart', are not opened"),
        (linear(attributes='element_id="gz::LinearBatteryPlugin"'), 'only alters'),
        (ros_battery(compute_resistance=1), 'compute_resistance needs it'),
    ],
)
def test_what_cannot_be_imported_gets_its_line_and_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


def test_ros_battery_keeps_every_setting():
    same = {
        'design_capacity': 12.0,
        'smooth_current_tau': 0.5,
        'allow_charging': False,
        'update_rate': 5.0,
        'temperature': 30.0,
        'compute_temperature': True,
        'ambient_temperature': 10.0,
        'heat_capacity': 900.0,
        'heat_dissipation_rate': 0.002,
        'compute_resistance': True,
        'frame_id': 'bay',
        'location': 'a "b" # c: d',
        'serial_number': '0071',
        'technology': 'LIFE',
        'num_cells': 6,
        'report_cell_voltage': True,
        'report_cell_temperature': True,
    }
    tags = {'resistance_temperature_coeffs': '1,-1e-2;0', 'ambient_temperature_ros_topic': 'air'}
    physics = '<physics><max_step_size>0.004</max_step_size></physics>'
    nodes, notices = imported(world(physics, model(ros_battery(**same, **tags))))
    settings = nodes['/battery']
    assert {name: getattr(settings, name) for name in same} == same
    assert settings.resistance_temperature_coeffs == (1.0, -0.01, 0.0)
    assert settings.ambient_temperature_topic == 'air'
    assert '0.5 W/K' in only(notices, 'differs_from_source')
    assert left_out(notices) == ['link_name', 'battery_name']


def test_ros_battery_defaults_that_differ_from_ours_are_written():
    settings, _ = pack(ros_battery(compute_temperature='true'))
    assert (settings.heat_capacity, settings.heat_dissipation_rate) == (1, 0)
    assert (settings.update_rate, settings.frame_id) == (1, 'main')
    assert math.isnan(settings.temperature)


def test_ros_battery_consumers():
    joints = '<joint>left</joint><joint> right </joint>'
    drive = {'power_load_rate_x': 40, 'power_load_rate_yaw': 7, 'ros_cmd_vel_topic': 'nav/vel'}
    parts = [
        classic('gazebo_ros_battery_consumer', 'x', consumer_name='lamp', power_load=6, enabled=0),
        classic('gazebo_ros_cmd_vel_battery_consumer', 'drive', **drive, command_duration=0),
        classic('gazebo_ros_motor_battery_consumer', 'battery', joints, efficiency=0.8),
    ]
    nodes, notices = imported(world(model(*parts, ros_battery())))
    lamp, drive, motors = nodes['/lamp'], nodes['/drive'], nodes['/battery_2']
    assert (lamp.power_load, lamp.enabled) == (6, False)
    assert (drive.power_load_rate_x, drive.power_load_rate_yaw) == (40, 7)
    assert drive.cmd_vel_topic == 'nav/vel' and drive.follows_period
    assert (motors.joints, motors.efficiency, motors.power_bus) == (('left', 'right'), 0.8, 'power')
    assert 'command_duration' in left_out(notices)


def test_mass_inertia_and_gravity_come_from_the_model():
    climb = imported(URDF)[0]['/climb']
    assert (climb.mass, climb.inertia) == (20.5, (0.3, 0.5, 0.7, 0, 0.01, 0))
    assert (climb.efficiency, climb.friction) == (0.5, 0.1)
    links = '<link name="a"><inertial><mass>4</mass></inertial></link><link name="b"/>'
    consumer = classic('gazebo_ros_mechanical_energy_battery_consumer', 'climb')
    moon = world('<gravity>0 0 -1.62</gravity>', model(links, ros_battery(), consumer))
    climb = imported(moon)[0]['/climb']
    assert (climb.mass, climb.gravity) == (5, 1.62)


def test_robot_namespace_is_kept():
    motors = classic('gazebo_ros_motor_battery_consumer', 'motors', robotNamespace='base')
    nodes, _ = imported(world(model(ros_battery(robotNamespace='/r1/'), motors)))
    assert list(nodes) == ['/r1/battery', '/r1/motors']
    assert nodes['/r1/motors'].joint_states_topic == '/base/joint_states'


def test_the_older_plugins():
    battery = ros_battery('battery_discharge', charge_rate=0.2, ros_node='monitor')
    lamp = classic('battery_consumer', 'lamp', power_load=3)
    wheels = classic('motor_consumer', 'wheels', power_load_rate=1.5, consumer_idle_power=2)
    nodes, notices = imported(world(model(battery, lamp, wheels)))
    assert (nodes['/battery'].charge_current, nodes['/lamp'].power_load) == (0.2, 3)
    assert (nodes['/wheels'].default_effort, nodes['/wheels'].consumer_idle_power) == (1.5, 2)
    assert 'ros_node' in left_out(notices)


def test_changes_to_an_included_models_plugins_are_refused():
    changes = '<experimental:params><plugin name="a"/></experimental:params>'
    with pytest.raises(InputError, match=r'source:4: .*gz sdf -p'):
        pack(changes, linear())

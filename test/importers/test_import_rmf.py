"""Importing Open-RMF's fleet configuration and its slotcar plugin."""

import json
import re

import pytest
import yaml
from pytest import approx

from sim_power.core.errors import InputError
from sim_power.importers.formats import import_file, import_text
from support.notices import only
from support.reading import SAVINGS, sim_power
from support.recordings import ODOMETRY, Recorder, odometry
from support.sources import (
    imported,
    left_out,
    linear,
    model,
    outcomes_of_damage,
    plugin,
    said,
    world,
)

FLEET = """\
rmf_fleet:
  name: carts
  battery_system: {voltage: 24.0, capacity: 30.0, charging_current: 9.0}
  mechanical_system: {mass: 55.0, moment_of_inertia: 7.0, friction_coefficient: 0.1}
  ambient_system: {power: 35.0}
"""
FIGURES = {
    'nominal_voltage': 24,
    'nominal_capacity': 30,
    'charging_current': 9,
    'mass': 55,
    'inertia': 7,
    'friction_coefficient': 0.1,
    'nominal_power': 35,
}
PARAMETERS = {
    'battery_voltage': 24,
    'battery_capacity': 30,
    'battery_charging_current': 9,
    'mass': 55,
    'inertia': 7,
    'friction_coefficient': 0.1,
    'ambient_power_drain': 35,
}
ARGUMENTS = ''.join(f'<arg name="{name}" value="{value}"/>\n' for name, value in PARAMETERS.items())
LAUNCH = f'<launch><include file="$(find-pkg-share a)/a.xml">\n{ARGUMENTS}</include></launch>'


def slotcar(**changes):
    return plugin('name="slotcar" filename="libslotcar.so"', FIGURES | changes)


SLOTCAR = '<sdf version="1.9">' + model('<link name="body"/>', slotcar(), name='cart') + '</sdf>'


@pytest.mark.parametrize('text', [FLEET, SLOTCAR], ids=['fleet', 'slotcar'])
def test_the_cart_has_a_flat_pack_35_watts_and_54_more_for_each_metre_a_second(text):
    nodes, notices = imported(text)
    battery, drive = nodes['/battery'], nodes['/drive']
    assert (battery.constant_coef, battery.linear_coef, battery.resistance) == (24, 0, 0)
    assert (battery.capacity, battery.charge_current, nodes['/load'].power_load) == (30, 9, 35)
    assert drive.rolling_resistance * drive.mass * drive.gravity == approx(53.955)
    assert drive.efficiency == 1 and 'odom' in said(notices, 'setup_needed', '/drive')


def replayed_joules(capsys, tmp_path, seconds, motion):
    """Return what the fleet's robot draws beyond its 35 W. `motion` gives speed, spin and z."""
    recorder, x = Recorder(), 0.0
    for step in range(seconds * 20 + 1):
        speed, spin, z = motion(step / 20)
        x += speed / 20
        message = odometry(step / 20, speed, x=x, z=z)
        message['twist']['twist']['angular'] = {'z': spin}
        recorder.add(step / 20, '/odom', ODOMETRY, **message)
    params = tmp_path / 'power.yaml'
    params.write_text(import_text(FLEET, 'fleet').text, encoding='utf-8')
    code, out, _ = sim_power(capsys, 'simulate', params, recorder.save(tmp_path / 'bag'), '--json')
    assert code == 0
    return sum(json.loads(out)['consumers_wh'].values()) * 3600 - 35 * seconds


def ramp(time):
    """Stand for 2 s, rise to 1 in 2 s, hold for 3 s, and fall in 2 s."""
    return max(0.0, min(1.0, (time - 2) / 2, (9 - time) / 2))


@pytest.mark.parametrize(
    ('motion', 'joules'),
    [
        (lambda t: (ramp(t), 0.0, 0.0), 0.1 * 55 * 9.81 * 5 + 55),  # 5 m, a start and a stop
        (lambda t: (0.0, 2 * ramp(t), 0.0), 7 * 2**2),
        (lambda t: (0.0, 0.0, ramp(t)), 0.0),
    ],
    ids=['trip', 'turn', 'lift'],
)
def test_motion_costs_what_it_costs_in_open_rmf(capsys, tmp_path, motion, joules):
    assert replayed_joules(capsys, tmp_path, 11, motion) == approx(joules, rel=0.02, abs=0.5)


def test_the_flat_pack_charges_at_its_current_until_it_is_full(capsys, tmp_path):
    params, profile = tmp_path / 'power.yaml', tmp_path / 'dock.csv'
    params.write_text(import_text(FLEET, 'fleet').text, encoding='utf-8')
    for hours, end in ((1, 0.8), (2, 1.0)):
        profile.write_text(f'time_s,power_w,docked\n0,0,1\n{hours * 3600},0,1\n')
        words = ('simulate', params, profile, '--json', '--set', 'initial_percentage=0.5')
        assert json.loads(sim_power(capsys, *words)[1])['final_percentage'] == approx(end)


@pytest.mark.parametrize(
    'text',
    [
        yaml.safe_dump(yaml.safe_load(FLEET)),
        json.dumps(yaml.safe_load(FLEET), indent=1),
        yaml.safe_dump(yaml.safe_load(FLEET)['rmf_fleet']),
        yaml.safe_dump({'/**': {'ros__parameters': yaml.safe_load(FLEET)}}),
        yaml.safe_dump({'adapter': {'ros__parameters': PARAMETERS}}),
        re.sub(r'(\d+\.\d)', r'"\1"', FLEET),
        FLEET.replace('ambient_system: {power: 35.0}', 'ambient_system.power: 3.5e1'),
        '# "carts": see the wiki\n---\n' + FLEET + '  robots: {a: &a {charger: c}, b: *a}\n---\n',
        FLEET + '  tool_system:\n',
        LAUNCH,
    ],
    ids=range(10),
)
def test_other_ways_to_write_the_fleet_mean_the_same(text):
    assert imported(text)[0] == imported(FLEET)[0]


@pytest.mark.parametrize('saving', SAVINGS)
def test_it_does_not_matter_how_the_fleet_was_saved(tmp_path, saving):
    path = tmp_path / 'fleet.yaml'
    path.write_bytes(SAVINGS[saving](f'# at 25 °C\n{FLEET}'))
    assert import_file(path).system == import_text(FLEET, '').system


@pytest.mark.parametrize('section', ['tool_system', 'cleaning_system'])
def test_the_tool_starts_off_with_a_notice(section):
    nodes, notices = imported(f'{FLEET}  {section}: {{power: 760}}\n')
    assert (nodes['/tool'].power_load, nodes['/tool'].enabled) == (760, False)
    assert '~/enable' in said(notices, 'setup_needed', '/tool')


@pytest.mark.parametrize('threshold', [0.3, 0.01, 0.0])
def test_the_recharge_threshold_is_where_the_level_turns_low(threshold):
    battery = imported(f'{FLEET}  recharge_threshold: {threshold}\n')[0]['/battery']
    assert battery.low_percentage == threshold >= battery.critical_percentage


def test_what_is_left_out_is_listed_but_no_password():
    more = """\
  recharge_soc: 0.9
  account_for_battery_drain: False
  tool_sytem: {power: 50}
  password: hunter2
  "a\\e[2J\\nb: 1": 2
fleet_manager: {password: hunter2}
"""
    result = import_text(FLEET + more, 'source')
    listed = {'recharge_soc', 'account_for_battery_drain', 'tool_sytem', 'password'}
    assert listed < set(left_out(result.notices)) and "recharge_soc '0.9' (line 6)" in result.text
    assert 'fleet_manager' in only(result.notices, 'part_not_imported')
    assert 'hunter2' not in result.text and all(map(str.isprintable, result.text.split('\n')))
    assert result.system == import_text(FLEET, 'source').system


def test_several_fleets_become_namespaces():
    nodes, _ = imported(f'{FLEET}---\n{FLEET.replace("carts", "tugs").replace("30.0", "90")}')
    assert (nodes['/carts/battery'].capacity, nodes['/tugs/battery'].capacity) == (30, 90)


def test_a_slotcars_missing_figures_are_the_plugins_defaults():
    nodes, notices = imported(slotcar(**dict.fromkeys(FIGURES) | {'mass': ''}))
    battery, drive = nodes['/battery'], nodes['/drive']
    assert (battery.constant_coef, battery.capacity, battery.charge_current) == (12, 24, 2)
    assert (drive.mass, drive.rolling_resistance, nodes['/load'].power_load) == (20, 0.3, 10)
    assert nodes['/inertia'].inertia == (0, 0, 10)
    assert 'nominal_voltage 12,' in only(notices, 'plugin_default_used')


def test_a_slotcar_leaves_gazebos_battery_as_it_is():
    alone = imported(world(model(linear())))[0]['/battery']
    nodes, _ = imported(world(model(slotcar(), linear())))
    assert nodes['/battery'] == alone
    assert nodes['/battery_2'].power_bus == nodes['/drive'].power_bus == 'power_2'
    with pytest.raises(InputError, match="source:8: mass: 'heavy'"):
        imported(world(model(slotcar(mass='heavy'), linear())))


BOMB = 'a0: &a0 [x, x]\n' + ''.join(f'a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n' for i in range(60))


@pytest.mark.parametrize(
    ('text', 'old', 'new', 'message'),
    [
        (FLEET, 'voltage: 24.0, ', '', "source:1: .*no battery_system.voltage; give the pack's"),
        (FLEET, '24.0', '~', 'source:3: .*no battery_system.voltage'),
        (FLEET, '24.0', '24 V', "source:3: battery_system.voltage: '24 V' is not a number"),
        (FLEET, '24.0', '[24]', 'source:3: .*one plain value'),
        (FLEET, '24.0', '24, voltage: 48', 'source:3: .*also given on line 3; keep one'),
        (FLEET, '30.0', '.nan', 'source:3: battery_system.capacity: .nan is out of range'),
        (FLEET, '55.0', '1e300', 'source:4: mechanical_system.mass: .*beyond any physical size'),
        (FLEET, '7.0', '-7', 'source:4: mechanical_system.moment_of_inertia: -7 is out of range'),
        (FLEET, '35.0', '-35', 'source:5: ambient_system.power: -35 is out of range'),
        (FLEET, '30.0', '30,5', 'source:3: .*decimal point'),
        (FLEET, 'name: carts', 'recharge_threshold: 20', 'source:2: .*20% is 0.2'),
        (FLEET, 'name: carts', '<<: *base', "source:2: YAML aliases are not read; write '.base'"),
        (FLEET, '  name', '\tname', 'source:2: .*indent with spaces'),
        (FLEET, 'battery_system', 'battery', 'has no battery_system'),
        (FLEET, 'carts', '[' * 99, 'nested deeper'),
        (FLEET, 'carts', 'x' * 2**20, 'limit of 1 MiB'),
        (BOMB + FLEET, '{power: 35.0}', '*a60', 'source:66: YAML aliases are not read'),
        (SLOTCAR, '>30<', '>-30<', 'source:4: nominal_capacity: -30 is out of range'),
        (LAUNCH, '"24"', '"$(var volts)"', 'source:2: battery_voltage: .*not a number'),
        ('<launch/>', '', '', "import the fleet's YAML file"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_imported_gets_its_line_and_the_fix(text, old, new, message):
    with pytest.raises(InputError, match=message):
        imported(text.replace(old, new))


@pytest.mark.parametrize('text', [FLEET, SLOTCAR, LAUNCH], ids=['fleet', 'slotcar', 'launch'])
def test_a_damaged_file_is_imported_or_refused_with_its_name(text):
    assert outcomes_of_damage(text, 200, seed=12) == {dict, InputError}

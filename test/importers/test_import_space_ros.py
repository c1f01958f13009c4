"""Importing Space ROS's battery, its sources and its sensors."""

import pytest

from sim_power.core.errors import InputError
from support.notices import codes, only
from support.sources import FULL, SLOPE, imported, model, outcomes_of_damage, plugin, said, world

PACK = {'battery_name': 'main', FULL: 28, SLOPE: -4, 'capacity': 70, 'power_load': 45}
GENERATOR = 'mast/radioisotope_thermal_generator_output'


def space(name, more='', **tags):
    return plugin(f'filename="lib{name}Plugin.so" name="simulation::{name}Plugin"', tags, more)


def battery(*sources, **changes):
    more = ''.join(f'<power_source>{source}</power_source>' for source in sources)
    return space('RechargeableBattery', more, **PACK | changes)


def sensor(name, kind, watts):
    power = f'<power_load>{watts}</power_load><battery_name>main</battery_name>'
    return f'<link name="{name}"><sensor name="{name}" type="{kind}">{power}</sensor></link>\n'


ROVER = model(
    space('SolarPanel', link_name='roof', nominal_power=150),
    space('RadioisotopeThermalGenerator', link_name='mast', nominal_power=30),
    space('SensorPowerSystem'),
    battery('roof/solar_panel_output', GENERATOR),
    sensor('navcam', 'camera', 8),
    sensor('scanner', 'gpu_lidar', 12),
)


def test_the_pack_has_28_volts_70_amp_hours_and_45_watts():
    nodes, notices = imported(model(battery('roof/out')))
    pack = nodes['/battery']
    assert (pack.constant_coef, pack.linear_coef, pack.capacity) == (28, -4, 70)
    assert (nodes['/load'].power_load, pack.smooth_current_tau, len(nodes)) == (45, 1, 2)
    assert "power_source 'roof/out'" in said(notices, 'setting_not_imported')
    assert 'gazebo_drained_too_fast' not in codes(notices)  # the plugin does not have that fault


def test_a_generator_charges_and_a_solar_panel_starts_off():
    nodes, notices = imported(ROVER)
    assert (nodes['/generator'].power_load, nodes['/generator'].enabled) == (-30, True)
    assert (nodes['/roof'].power_load, nodes['/roof'].enabled) == (-150, False)
    assert '150 W' in said(notices, 'differs_from_source', '/roof')
    assert '90%' in said(notices, 'differs_from_source', '/battery')


def test_a_source_that_the_battery_does_not_name_gives_nothing():
    nodes, notices = imported(ROVER.replace(GENERATOR, ''))
    assert '/generator' not in nodes and 'Radioisotope' in said(notices, 'part_not_imported')


def test_each_rover_has_its_own_sources():
    nodes, _ = imported(world(ROVER, ROVER.replace('rover', 'twin').replace('>30<', '>60<')))
    assert (nodes['/rover/generator'].power_load, nodes['/twin/generator'].power_load) == (-30, -60)


def test_only_the_sensors_that_the_plugin_counts_draw_power():
    nodes, notices = imported(ROVER)
    assert nodes['/navcam'].power_load == 8
    assert '/scanner' not in nodes and "'scanner'" in only(notices, 'part_not_imported')
    nodes, notices = imported(ROVER.replace(space('SensorPowerSystem'), ''))
    assert '/navcam' not in nodes and 'source:17' in only(notices, 'part_not_imported')


@pytest.mark.parametrize(
    ('old', 'new', 'message'),
    [
        ('>70<', '><', 'source:16: RechargeableBatteryPlugin has no capacity'),
        ('>30<', '>-30<', 'source:8: nominal_power: -30 is out of range'),
        ('>150<', '><', 'source:4: SolarPanelPlugin has no nominal_power'),
        ('>8<', '>nan<', 'source:19: power_load: nan is out of range'),
    ],
)
def test_what_cannot_be_imported_gets_its_line_and_the_fix(old, new, message):
    with pytest.raises(InputError, match=message):
        imported(ROVER.replace(old, new))


def test_a_damaged_file_is_imported_or_refused_with_its_name():
    assert outcomes_of_damage(ROVER, 200, seed=12) == {dict, InputError}

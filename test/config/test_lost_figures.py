"""A slip in a parameter file that would lose a load or a figure gives no answer."""

import pytest
from pytest import approx

from sim_power import InputError, Profile, simulate
from support.parameter_files import block, plan_of
from support.reading import refusal, sim_power

PACK = block('/**/battery', 'capacity: 10', 'constant_coef: 24')
LAMP = ('kind: constant_consumer', 'power_load: 24')
OURS = PACK + block('/**/lamp', *LAMP)
HOUR = Profile([0, 3600], loads_w={'tool': [24, 24]})


@pytest.fixture
def write(tmp_path):
    def write_text(text):
        (tmp_path / 'robot.yaml').write_text(text)
        return tmp_path / 'robot.yaml'

    return write_text


@pytest.mark.parametrize(
    ('slip', 'code'),
    [
        (block('/**', 'initial_percentag: 0.3'), 'unknown_parameter'),
        (block('/**', 'paralel: 2'), 'unknown_parameter'),
        (block('/**', 'series: 6s'), 'shared_value_invalid'),
        (block('/**', 'mode: enrgy'), 'shared_value_invalid'),
        (block('/**/heater', 'power_load: 90'), 'no_kind'),
        (block('/**/heater', 'kidn: constant_consumer', 'power_load: 90'), 'no_kind'),
        (block('/**/drive', 'mass: 50', 'odometry_topic: odom'), 'no_kind'),
        (block('/**/lamp', *LAMP), 'node_defined_twice'),
        (block('/**/heater', *LAMP, 'power_bus: main'), 'no_battery_on_bus'),
        (block('/**/arm/heater', *LAMP), 'no_battery_on_bus'),
        (block('heater', *LAMP), 'unused_block'),
        (block('/**/arm/lamp', 'power_load: 90'), 'unused_block'),
        (block('/**/battery', 'set_percentage: 0.3'), 'set_percentage_in_file'),
        (block('/**/battery', 'capacity_on_start: 100'), 'parameter_has_no_effect'),
    ],
)
def test_a_slip_is_refused(capsys, write, slip, code):
    path = write(OURS + slip)
    with pytest.raises(InputError, match=code):
        simulate(path, HOUR, reserve=0.2, robot='r1')
    assert code in refusal(capsys, 'check', path, '--robots', 'r1')


@pytest.mark.parametrize(
    'theirs',
    [
        block('/**', 'model: burger', 'odom_topic: odom', 'base_frame_id: base'),
        block('/**', 'mode: mapping', 'update_rate: 2000'),
        block('controller_manager', 'update_rate: 100'),
        block('/**/imu', 'frame_id: imu_link', 'update_rate: 100'),
        block('/**/forward_position_controller', 'joints: [a, b]'),
        block('/**/base', 'track_width: 0.4', 'port: usb', 'baud: 9600', 'ticks: 20'),
        block('/**/bms', 'kind: other', 'capacity: 20'),
        block('bms', 'kind: other', 'capacity: 20') + block('bms', 'design_capacity: 20'),
    ],
)
@pytest.mark.parametrize('robot', [None, 'r1'])
def test_other_packages_values_change_nothing(write, theirs, robot):
    run = simulate(write(theirs + OURS), HOUR, robot=robot)
    assert run.summary['final_percentage'] == approx(0.8)


def test_a_fault_on_another_bus_does_not_stop_this_battery(write):
    other = block('/**/spare', 'kind: battery', 'power_bus: spare', 'drain_rate: 3')
    run = simulate(write(OURS + other), HOUR, battery='battery')
    assert run.summary['final_percentage'] == approx(0.8)


def test_another_robots_override_is_told_by_this_ones():
    text = OURS + block('/**/r1/lamp', 'power_load: 1') + block('/**/r2/lamp', 'power_load: 2')
    assert plan_of(text, 'r1').notices == []


def test_a_value_that_only_a_bank_uses_is_refused_on_its_pack(capsys, write):
    bank = block('/**/bank', 'kind: battery_bank', 'batteries: [battery]', 'policy: priority')
    path = write(PACK + '    energy_uncertainty: 0.3\n' + bank)
    assert 'lost_on_a_pack' in refusal(capsys, 'check', path)
    assert sim_power(capsys, 'check', write(PACK + bank + '    energy_uncertainty: 0.3\n'))[0] == 0

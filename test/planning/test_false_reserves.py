"""Files that say less than they seem to, and must not keep a reserve for that."""

import pytest
from pytest import approx

import sim_power
from sim_power import InputError, Profile
from support.missions import constant
from support.packs import P


def priority(**packs):
    nodes = {name: {'kind': 'battery'} | values for name, values in packs.items()}
    return {'bank': {'kind': 'battery_bank', 'batteries': [*packs], 'policy': 'priority'}} | nodes


def steady(hours, watts=100):
    return Profile([0, 3600 * hours], power_w=[watts, 0])


def test_packs_that_take_turns_count_by_their_energy():
    bank = priority(a=P | {'constant_coef': 48.0}, b=P | {'capacity': 20.0, 'constant_coef': 12.0})
    summary = sim_power.simulate(bank, steady(6.2), reserve=0.2).summary
    assert (summary['min_percentage'], summary['reserve_kept']) == (approx(100 / 720), False)


@pytest.mark.parametrize(('amps', 'is_kept'), [(2.0, False), (5.0, True)])
def test_a_backup_that_could_not_carry_the_load_is_no_reserve(amps, is_kept):
    bank = priority(a=P, b=P | {'max_discharge_current': amps})
    summary = sim_power.simulate(bank, steady(2.3), reserve=0.2).summary
    assert summary['reserve_kept'] == is_kept
    assert summary.get('min_usable_percentage') == (None if is_kept else approx(10 / 480))


@pytest.mark.parametrize(
    ('values', 'fix'),
    [({'capacity': 5000}, 'write 5,'), ({'capacity': 12, 'parallel': 4}, 'remove parallel')],
)
def test_a_presets_capacity_in_mah_or_for_the_whole_pack_is_refused(values, fix):
    with pytest.raises(InputError, match=fix):
        sim_power.simulate({'battery': {'preset': 'lg_hg2', 'series': 4} | values}, steady(1))


def test_a_drive_with_no_rates_does_not_move_for_free():
    robot = {'battery': P, 'drive': {'kind': 'cmd_vel_consumer'}}
    motion = Profile([0, 3600], velocity_x_mps=[1, 1])
    with pytest.raises(InputError, match='state its power_load_rate_x'):
        sim_power.simulate(robot, motion)
    result = sim_power.simulate(robot, motion, overrides={'drive.power_load_rate_x': 14})
    assert result.summary['energy_wh'] == approx(14)


def test_a_load_that_is_named_as_its_column_replaces_its_consumer():
    plan = Profile([0, 3600], loads_w={'computer_w': [30, 0]})
    result = sim_power.simulate({'battery': P, 'computer': constant(20)}, plan)
    assert result.summary['consumers_wh'] == approx({'computer': 30})

"""A bank and its packs, stepped as a `PowerSystem`."""

import pytest
from pytest import approx

from sim_power import InputError, PowerSystem
from support.missions import constant
from support.packs import P

PACK = P | {'kind': 'battery'}
BANK = {'kind': 'battery_bank', 'batteries': ['first', 'second']}


def of_packs(state, field):
    return [getattr(pack, field) for pack in state.packs.values()]


def test_by_priority_the_packs_empty_in_turn_and_can_be_swapped_while_hot():
    bank = BANK | {'policy': 'priority'}
    system = PowerSystem({'first': PACK, 'bank': bank, 'second': PACK, 'load': constant(240)})
    state = system.step(3599)
    assert state.percentage == approx(0.5 + 1 / 7200)
    assert of_packs(state, 'percentage') == approx([1 / 3600, 1], abs=1e-6)
    assert of_packs(state, 'current_a') == [-10, 0]
    state = system.step(2)
    assert (state.current_a, of_packs(state, 'percentage')) == (-10, approx([0, 1 - 1 / 3600]))
    assert system.step(3598).percentage == approx(1 / 7200, abs=1e-6)
    assert system.part.bus.events.cutoffs == 0
    state = system.step(2)
    assert (state.percentage, state.powered) == (approx(0), False)

    system.set('bank', set_percentage=1.0)
    system.step(360)
    system.set('first', present=False)
    state = system.step(1)
    assert (state.current_a, state.powered) == (-10, True)
    assert (of_packs(state, 'present'), of_packs(state, 'current_a')) == ([False, True], [0, -10])
    assert state.packs['second'].percentage == approx(1 - 1 / 3600)
    assert system.part.bus.events.cutoffs == 1

    system.set('second', present=False)
    state = system.step(359)
    assert (state.current_a, state.powered) == (0, False)
    system.set('first', present=True)
    state = system.step(1)
    assert (state.current_a, state.powered) == (-10, True)
    assert state.percentage == approx(0.9 - 1 / 3600)


def test_in_parallel_the_packs_share_one_voltage_and_the_bank_decides_what_it_hands_down():
    system = PowerSystem(
        {
            'bank': BANK | {'policy': 'parallel', 'charge_limit_percentage': 0.9},
            'first': PACK | {'resistance': 0.1},
            'second': PACK | {'resistance': 0.3},
            'load': constant(187.2),
        }
    )
    state = system.step(360)
    assert [state.voltage_v, *of_packs(state, 'voltage_v')] == approx([23.4] * 3)
    assert [state.current_a, *of_packs(state, 'current_a')] == approx([-8, -6, -2])
    assert [state.percentage, *of_packs(state, 'percentage')] == approx([0.96, 0.94, 0.98])

    system.set('second', set_percentage=0.5)
    for name, value, reason in (
        ('charge_limit_percentage', 0.8, 'charge_limit_percentage: is decided by the bank /bank'),
        ('update_rate', 5.0, 'update_rate: is decided by the bank /bank'),
        ('resistance', 0.0, 'no series resistance'),
        ('time_scale', 2.0, 'set it on the bank'),
    ):
        with pytest.raises(InputError, match=reason):
            system.set('first', **{name: value})
    system.set('bank', time_scale=2.0)
    assert of_packs(system.step(180), 'percentage') == approx([0.88, 0.48])

"""A battery that is copied or pickled goes on exactly as the original does."""

import copy
import pickle

import pytest

from support.packs import LI_ION, pack
from support.systems import bank

WARMING = {'preset': 'panasonic_18650pf', 'series': 7, 'compute_temperature': True}
BATTERIES = {
    'linear': lambda: pack(LI_ION, rc_resistances=[0.01], rc_time_constants=[20.0]),
    'nonlinear': lambda: pack(WARMING),
    'energy': lambda: pack({'mode': 'energy'}),
    'voltage_ramp': lambda: pack({'mode': 'voltage_ramp'}),
    'parallel': lambda: bank(WARMING, LI_ION),
    'priority': lambda: bank(WARMING, {'mode': 'energy'}, policy='priority'),
}
COPIES = {
    'copy': lambda battery: battery.copy(),
    'deepcopy': copy.deepcopy,
    'pickle': lambda battery: pickle.loads(pickle.dumps(battery)),
}


def future(battery):
    for seconds, watts, docked in [(0.5, 60, False), (30, -20, False), (60, 10, True)]:
        battery.docked = docked
        battery.step(seconds, watts)
    return repr(battery.snapshot()), [repr(each.state) for each in battery.packs.values()]


@pytest.mark.parametrize('how', COPIES)
@pytest.mark.parametrize('kind', BATTERIES)
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(kind, how):
    battery, untouched = BATTERIES[kind](), BATTERIES[kind]()
    for each in (battery, untouched):
        each.step(100, 80)
        each.step(0.5, 70)
    assert future(COPIES[how](battery)) == future(battery) == future(untouched)

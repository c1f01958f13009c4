"""The part of a load-cell array, as its parameters and its wrench change."""

import math

import pytest
from pytest import approx

from sim_power import InputError
from sim_power.core.messages import BadMessage
from support.cells import CORNERS
from support.notices import codes, only
from support.stepped import Hosted, wrench

FRONT_HEAVY = [37.5, 37.5, 12.5, 12.5]


def start(**values):
    return Hosted({'load_cell_array': CORNERS | values}, 'load_cell_array')


def pressing(newtons, x=0.05):
    return wrench((0.0, 0.0, newtons), (0.0, -newtons * x, 0.0))


def forces(cells, time=0.0):
    return cells.at(time).forces(time)


def test_bad_changes_and_bad_wrenches_change_nothing():
    cells = start()
    cells.send('/wrench', pressing(100))
    with pytest.raises(InputError, match='has 2 entries; give 4'):
        cells.set(load_cell_x=[0.0, 1.0])
    with pytest.raises(InputError, match='twice'):
        cells.set(load_cell_names=list('abca'))
    with pytest.raises(BadMessage, match='the force is nan'):
        cells.send('/wrench', pressing(math.nan))
    assert forces(cells) == approx(FRONT_HEAVY, abs=1e-6)


def test_two_cells_that_replace_four_carry_the_load_and_lose_a_moment():
    cells = start()
    cells.send('/wrench', pressing(100))
    cells.set(load_cell_names=['a', 'b'], load_cell_x=[0.0, 0.2], load_cell_y=[0.3, 0.3])
    assert forces(cells) == approx([75, 25], abs=1e-6)
    assert '(Mx)' in only(cells.notices, 'moment_not_measured')


def test_noise_is_set_while_running_and_repeats_after_a_reset():
    cells = start()
    assert forces(cells, 2) == [0] * 4
    cells.set(noise=2.0, fault_seed=7)
    first = forces(cells, 5)
    assert len(set(first)) == 4
    assert cells.part.center_of_pressure(first) == (0, 0, 0)
    cells.process.begin(1.0)
    assert forces(cells, 1) != first
    assert forces(cells, 5) == first


def test_a_wrench_of_the_wrong_sign_is_pointed_out():
    cells = start(compression_only=True, input_timeout=100)
    cells.send('/wrench', pressing(-100))
    assert forces(cells, 2) == [0] * 4
    assert codes(cells.notices) == ['wrench_pulls']
    cells.set(invert_wrench=True)
    assert forces(cells, 2) == approx(FRONT_HEAVY, abs=1e-6)

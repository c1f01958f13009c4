"""The load cells' seeded noise."""

from types import SimpleNamespace as Shape

import numpy as np
import pytest
from pytest import approx

from sim_power.load_cells.part import LoadCellPart
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.load_cells.statics import Wrench
from support.cells import CORNERS

TIMES = [0.02 * step for step in range(4000)]


def plate(newtons, name='/cells', **values):
    """Return an array that carries a load at x = 0.05."""
    settings = LoadCellSettings.from_values(CORNERS | {'noise': 2} | values)
    part = LoadCellPart(settings, Shape(full_name=name))
    part.begin(0.0)
    part.wrench = Wrench().plus((0, 0, newtons), (0.05, 0, 0))
    return part


def readings(part):
    return np.array([part.forces(time) for time in TIMES])


def test_noise_has_its_deviation_and_is_independent_between_cells_and_readings():
    forces = readings(plate(100))
    assert forces.mean(axis=0) == approx([37.5, 37.5, 12.5, 12.5], abs=0.15)
    assert forces.std(axis=0) == approx([2] * 4, rel=0.05)
    with_the_next = np.hstack([forces[:-1], forces[1:]])
    assert np.corrcoef(with_the_next.T) == approx(np.eye(8), abs=0.07)


def test_noise_repeats_whichever_readings_are_taken_and_however_late_in_their_period():
    every, late = readings(plate(100)), plate(100)
    for step in (3000, 7, 7, 150):
        assert late.forces(TIMES[step] + 0.013) == list(every[step])


def test_another_seed_or_node_has_other_noise():
    parts = (plate(100), plate(100, fault_seed=1), plate(100, name='/r2/cells'))
    assert len({tuple(part.forces(1.0)) for part in parts}) == 3


def test_an_empty_plate_weighs_nothing_on_average_even_with_compression_only():
    assert readings(plate(0, compression_only=True)).sum(axis=1).mean() == approx(0, abs=0.3)


@pytest.mark.parametrize('newtons', [0, 19, -100])
def test_a_load_that_is_lost_in_the_noise_has_no_centre(newtons):
    part = plate(newtons, compression_only=True)
    assert {part.center_of_pressure(forces) for forces in readings(part)} == {(0, 0, 0)}


@pytest.mark.parametrize('newtons', [100, -100])
def test_the_centre_of_a_real_load_scatters_about_its_place(newtons):
    part = plate(newtons)
    x = np.array([part.center_of_pressure(forces)[0] for forces in readings(part)])
    assert x.mean() == approx(0.05, abs=0.001)
    assert x.std() == approx(2 / 100 * np.hypot.reduce([0.05, 0.05, 0.15, 0.15]), rel=0.1)

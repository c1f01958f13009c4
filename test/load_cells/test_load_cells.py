"""Load cells against the worked examples, statics and an exhaustive search."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

from sim_power.core.geometry import Pose
from sim_power.core.params.writer import yaml_block
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.load_cells.statics import LoadCellArray, Wrench, contact_wrench
from support.cells import CORNERS
from support.notices import codes
from support.reading import refusal, sim_power


def settings(**values):
    return LoadCellSettings.from_values(CORNERS | values)


def array(points, z=0.0):
    return LoadCellArray([(x, y, z) for x, y in points])


def pressing(newtons, x, y):
    return Wrench().plus((0, 0, newtons), (x, y, 0))


def statics(points):
    return np.array([(1, y, -x) for x, y in points]).T


def layouts(seed, count):
    """Yield scattered cells, and cells on a grid, which has many in a line."""
    rng = np.random.default_rng(seed)
    grid = np.array(list(itertools.product((-0.2, 0, 0.1, 0.3), repeat=2)))
    for i in range(count):
        size = rng.integers(1, 8)
        yield rng, rng.permutation(grid)[:size] if i % 2 else rng.uniform(-1, 1, (size, 2))


def test_a_load_between_the_cells_weighs_most_on_the_nearest():
    cells = LoadCellArray(settings().cells)
    forces = cells.forces(Wrench((0, 0, 100), (0, -5, 0)))
    assert forces == approx([37.5, 37.5, 12.5, 12.5])
    assert cells.center_of_pressure(forces) == approx((0.05, 0, 0))


def test_a_load_near_a_corner_pulls_on_the_far_cell_unless_compression_only():
    cells, load = LoadCellArray(settings().cells), pressing(100, 0.09, 0.045)
    assert cells.forces(load) == approx([70, 25, 25, -20])
    forces = cells.forces(load, compression_only=True)
    assert forces == approx([90, 5, 5, 0])
    assert cells.center_of_pressure(forces) == approx((0.09, 0.045, 0))


def test_the_forces_are_the_pseudo_inverse_of_the_wrench():
    rng = np.random.default_rng(1)
    for count in (3, 4, 5, 9, 200):
        points, (fz, mx, my) = rng.uniform(2, 3, (count, 2)), rng.uniform(-50, 50, 3)
        expected = np.linalg.pinv(statics(points)) @ (fz, mx, my)
        assert array(points).forces(Wrench((0, 0, fz), (mx, my, 7))) == approx(expected)


def least_pressing_forces(points, load):
    """Try every set of cells that could be the ones that bear."""
    columns, found = statics(points), []
    for bearing in itertools.product((0, 1), repeat=len(points)):
        forces = np.linalg.pinv(columns * bearing, 1e-10) @ load
        if forces.min() > -1e-9 and np.allclose(columns @ forces, load, rtol=0, atol=1e-9):
            found.append(forces)
    return min(found, key=np.linalg.norm)


def test_compression_only_finds_the_least_forces_that_balance():
    for rng, points in layouts(2, 150):
        # Sparse shares put the load on cells and on edges too.
        shares = rng.dirichlet(np.full(len(points), rng.choice((0.05, 0.5))))
        shares[shares < 0.01] = 0
        x, y = shares @ points / shares.sum()
        forces = array(points).forces(pressing(100, x, y), compression_only=True)
        assert min(forces) >= 0
        assert forces == approx(least_pressing_forces(points, (100, 100 * y, -100 * x)), abs=1e-5)


def test_a_load_outside_the_cells_rests_on_their_nearest_edge():
    for rng, points in layouts(3, 400):
        cells, load = array(points), rng.uniform(-2, 2, 2)
        forces = cells.forces(pressing(100, *load), compression_only=True)
        assert min(forces) >= 0 and sum(forces) == approx(100)
        centre = np.array(cells.center_of_pressure(forces)[:2])
        # No cell lies further towards the load than the nearest point of their outline does.
        assert ((points - centre) @ (load - centre)).max() < 1e-6


@pytest.mark.parametrize('newtons', [-100, 0, 1e-300])
def test_cells_that_only_press_carry_no_pull_and_no_pure_moment(newtons):
    cells = LoadCellArray(settings().cells)
    forces = cells.forces(Wrench((0, 0, newtons), (1, 2, 0)), compression_only=True)
    assert (forces, cells.center_of_pressure(forces)) == ([0] * 4, (0, 0, 0))


def test_a_sideways_force_above_the_cells_tips_the_load():
    cells = LoadCellArray(settings(load_cell_z=[-0.2] * 4).cells)
    # The cells hold up 100 N and push 25 N along -x, 0.2 m under where both act.
    forces = cells.forces(Wrench((-25, 0, 100)))
    assert forces == approx([37.5, 37.5, 12.5, 12.5])
    assert cells.center_of_pressure(forces) == approx((0.05, 0, -0.2))


def test_a_sensor_may_be_anywhere_and_of_either_sign_and_feel_the_plate():
    sensor = settings(
        wrench_origin=[0.3, -0.1, -0.4], invert_wrench=True, tare_force=20, tare_position=[0, 0.02]
    )
    weights = {(0.05, 0, 0): (0, 0, -100), (0, 0.02, 0): (0, 0, -20), (0, 0, 0): (8, 3, 0)}
    torque = sum(np.cross(np.subtract(at, sensor.wrench_origin), f) for at, f in weights.items())
    wrench = sensor.net_wrench((8, 3, -120), tuple(torque))
    assert LoadCellArray(sensor.cells).forces(wrench) == approx([37.5, 37.5, 12.5, 12.5])


@pytest.mark.parametrize(
    ('points', 'forces', 'lost'),
    [
        ([(0.4, 0.3)], [100], 'Mx and My are lost'),
        ([(0, 0.3), (0.2, 0.3)], [75, 25], '(Mx) is lost'),
        ([(0.3, -0.1), (0.3, 0), (0.3, 0.1)], [100 / 3] * 3, '(My) is lost'),
        ([(0, 0), (0.1, 0.1)], [75, 25], '(45° from x) is lost'),
        ([(0, 0), (0.1, 0.0333), (0.3, 0.1)], [58.6, 39.6, 1.8], '(18° from x) is lost'),
    ],
)
def test_too_few_cells_still_add_up_and_the_lost_moment_is_named(points, forces, lost):
    x, y = zip(*points, strict=True)
    few = settings(load_cell_names=list('abc')[: len(x)], load_cell_x=x, load_cell_y=y)
    found = LoadCellArray(few.cells).forces(pressing(100, 0.05, 0))
    assert sum(found) == approx(100)
    assert found == approx(forces, abs=0.1)
    assert codes(few.notices()) == ['moment_not_measured']
    assert lost in few.notices()[0].text


@pytest.mark.parametrize('signs', [(1, 1), (1, -1), (-1, -1)])
def test_contacts_of_either_sign_are_taken_into_the_links_frame(signs):
    link = Pose.planar(2, 1, math.pi / 2)
    wheels = [((2.04, 1.05, 0), (0, 3, 50)), ((1.96, 1.05, 0), (0, 3, 50))]
    contacts = [(at, tuple(np.multiply(f, s))) for (at, f), s in zip(wheels, signs, strict=True)]
    force, torque = contact_wrench(link, contacts)
    assert (*force, *torque) == approx((6, 0, 100, 0, -5, 0))


def test_the_links_angles_are_those_of_sdf():
    from scipy.spatial.transform import Rotation

    link = settings(link_pose=[1, 2, 3, 0.3, -0.7, 2]).fixed_link
    expected = Rotation.from_euler('xyz', [0.3, -0.7, 2]).apply([4, 5, 6]) + np.array([1, 2, 3])
    assert link.shifted((4, 5, 6)).position == approx(expected)


def write(folder, **values):
    path = folder / 'cells.yaml'
    path.write_text(yaml_block('/**/load_cell_array', CORNERS | values))
    return path


@pytest.mark.parametrize(
    ('values', 'problem'),
    [
        ({'load_cell_x': [0.1, 0.2]}, 'load_cell_x: has 2 entries; give 4'),
        ({'load_cell_y': [0.0] * 5}, 'load_cell_y: has 5 entries; give 4'),
        ({'load_cell_z': [0.0]}, 'load_cell_z: has 1 entry; give 4'),
        ({'load_cell_names': ['a', 'b', 'a', 'c']}, "has 'a' twice"),
        ({'load_cell_names': ['a', 'b,c', 'd', 'e']}, 'no comma'),
        ({'load_cell_y': [0.05, 0.05, 0.05, 0.0]}, "'lf' and 'rf' are both at x 0.1, y 0.05"),
        ({'wrench_origin': [0.0, 0.0]}, 'wrench_origin: has 2 numbers; give x, y, z'),
        ({'wrench_topic': 'a', 'contacts_topic': 'b'}, 'keep one'),
        ({'period': 0.0}, 'period: 0.0 is out of range'),
    ],
)
def test_a_bad_array_is_refused_with_the_fix(capsys, tmp_path, values, problem):
    assert problem in refusal(capsys, 'check', write(tmp_path, **values))


def test_a_parameter_of_the_other_input_or_contacts_with_no_pose_are_refused(capsys, tmp_path):
    def check(**values):
        return sim_power(capsys, 'check', write(tmp_path, contacts_topic='c', **values))[::2]

    code, err = check(link_pose=[0.0] * 6, tare_force=3.0)
    assert code == 2 and 'tare_force' in err and 'contacts_topic' in err
    code, err = check()
    assert code == 2 and 'link_pose' in err
    assert check(link_pose=[0.0] * 6) == (0, '')

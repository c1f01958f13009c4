"""A grid planner's path costs what the line that it follows does."""

import numpy as np
import pytest
from pytest import approx

import sim_power
from support.drives import DRONE, ROVER, table
from support.missions import constant
from support.notices import codes
from support.packs import P

SKID = ROVER | {'scrub_resistance': 0.5}
ARC = np.linspace(0.0, np.pi, 200)
LINES = {  # in cells
    'shallow': ([0, 60], [0, 7]),
    'oblique': ([0, -49], [0, 34]),
    'diagonal': ([0, 40], [0, 40]),
    'corner': ([0, 50, 70], [0, 20, -30]),
    'arc': (60 * np.sin(ARC), 60 - 60 * np.cos(ARC)),
}


def on_grid(x, y, neighbours):
    along = np.linspace(0, len(x) - 1, 5001)
    cells = np.rint([np.interp(along, np.arange(len(x)), each) for each in (x, y)]).T
    path = [cells[0]]
    for cell in cells[1:][np.diff(cells, axis=0).any(axis=1)]:
        if neighbours == 4 and (cell != path[-1]).all():
            path.append(np.array([cell[0], path[-1][1]]))
        if neighbours == 8 and len(path) > 1 and abs(cell - path[-2]).max() == 1:
            path.pop()
        path.append(cell)
    return np.array(path).T


@pytest.fixture
def run(tmp_path):
    def simulate(mover, x, y, **columns):
        nodes = {'battery': P | {'capacity': 100.0}, 'mover': mover, 'computer': constant(10)}
        route = table(tmp_path / 'route.csv', x_m=x, y_m=y, speed_mps=1.0, **columns)
        return sim_power.simulate(nodes, route)

    return simulate


@pytest.mark.parametrize('line', LINES)
@pytest.mark.parametrize('neighbours', [4, 8])
@pytest.mark.parametrize(('mover', 'cell'), [(DRONE, 0.05), (SKID, 0.25), (SKID, 2.0)])
def test_a_grid_path_is_within_3_percent_of_its_line(run, mover, cell, neighbours, line):
    stepped = run(mover, *(cell * on_grid(*LINES[line], neighbours) + 123.4))
    wanted = run(mover, *(cell * np.array(LINES[line]))).summary['energy_wh']
    assert stepped.summary['energy_wh'] == approx(wanted, rel=0.03)
    assert set(codes(stepped.notices)) <= ({'grid_straightened'} if cell > 1 else set())


def test_steps_across_a_slope_cost_only_the_line_s_climb(run):
    x, y = 0.25 * on_grid([0, 200], [0, 120], 4)
    stepped, straight = (
        run(ROVER, a, b, z_m=0.2 * (b - 0.5 * a)) for a, b in ((x, y), (x[::320], y[::320]))
    )
    assert stepped.summary['energy_wh'] == approx(straight.summary['energy_wh'], rel=0.03)


@pytest.mark.parametrize(
    ('x', 'y'),
    [
        ([0, 10, 10, 0, 0, 10, 10, 0], [0, 0, 1, 1, 2, 2, 3, 3]),
        ([0, 2, 2, 0, 0, 2, 2, 0], [0, 0, 1, 1, 2, 2, 3, 3]),
        ([0, 10, 10, 20], [0, 0, 5, 5]),
        (np.arange(12), np.arange(12) % 2),
    ],
    ids=['lanes', 'short lanes', 'a jog', 'a zigzag'],
)
def test_a_pattern_that_is_meant_keeps_its_length(run, x, y):
    summary = run(ROVER, *on_grid(x, y, 0)).summary
    assert summary['distance_m'] == approx(np.hypot(np.diff(x), np.diff(y)).sum())


def test_a_step_at_which_the_robot_waits_is_driven_to(run):
    x, y = on_grid([0, 10], [0, 10], 4)
    assert run(ROVER, x, y, wait_s=1).summary['distance_m'] == approx(20)

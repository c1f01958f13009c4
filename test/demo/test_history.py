"""A history of any length stays small enough to keep and to plot."""

from pytest import approx

from sim_power.demo.history import COLUMNS, MAX_POINTS, History, Point


def test_a_long_run_is_thinned_but_keeps_its_lowest_point_and_its_ends():
    history = History()
    for i in range(100_000):
        charge = 0.01 if i == 777 else 0.5 + i % 7 / 100
        history.add(Point(i / 10, charge, 24.0, -1.0 - i % 5, {}, {'sun': i / 1000}))
        history.note_dock(i / 10, 'dock' if i % 2 else None, is_served=True)
    points = history.points
    assert len(points) <= MAX_POINTS
    assert len(history.docked) <= 2 * COLUMNS
    assert (points[0].time, points[-1].time, history.docked[-1][1]) == (0, 9999.9, 9999.9)
    assert min(points, key=lambda point: point.percentage)[:2] == (77.7, 0.01)
    assert all(watts == approx(36) for _, watts in history.source_watts('sun'))

"""A history of any length stays small enough to keep and to plot."""

from sim_power.demo.history import COLUMNS, MAX_POINTS, History


def test_a_long_run_is_thinned_but_keeps_its_lowest_point_and_its_ends():
    history = History()
    for i in range(100_000):
        history.note(i / 10, 0.01 if i == 777 else 0.5 + i % 7 / 100, 24.0, -1.0 - i % 5)
        history.note_dock(i / 10, 'dock' if i % 2 else None, served=True)
    assert len(history.time) <= MAX_POINTS
    assert len(history.stays) <= MAX_POINTS / 2 + 2 * COLUMNS
    assert (history.time[0], history.time[-1]) == (0, 9999.9)
    assert history.time[history.percentage.index(0.01)] == 77.7

"""A pose that falls silent is a fault only where charge may be lost."""

import pytest

from sim_power import InputError, simulate
from support import recordings as r
from support.missions import robot_file
from support.packs import P

DOCK = {'kind': 'dock_detector', 'pose_source': 'odometry', 'dock_poses': [0.0, 0.0, 0.0]}


def seconds_docked(folder, before, after, **values):
    """Replay 10 s with no pose from 2 s to 8 s, at one distance from the dock and then another."""
    bag = r.Recorder()
    for time in (tick / 10 for tick in range(101)):
        bag.clock(time, time)
        if not 2 < time < 8:
            pose = r.odometry(time, x=before if time < 8 else after)
            bag.add(time, '/ground_truth/odom', r.ODOMETRY, **pose)
    params = robot_file(folder, P, dock=DOCK | values)
    profile = simulate(params, bag.save(folder / f'bag{len(values)}')).profile
    return profile.spans() @ profile.docked


def test_a_silence_away_from_the_dock_is_no_fault(tmp_path):
    assert seconds_docked(tmp_path, 5.0, 5.0) == 0


@pytest.mark.parametrize(('before', 'after', 'held'), [(0.0, 5.0, 8), (5.0, 0.0, 2)])
def test_one_that_begins_or_ends_on_it_needs_a_timeout(tmp_path, before, after, held):
    with pytest.raises(InputError, match='raise pose_timeout'):
        seconds_docked(tmp_path, before, after)
    assert seconds_docked(tmp_path, before, after, pose_timeout=7.0) == pytest.approx(held, abs=0.1)

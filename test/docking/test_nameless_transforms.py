"""Gazebo's world poses, bridged as TF, have no frame names."""

import pytest

import sim_power as api
from support import recordings as r
from support.missions import robot_file
from support.packs import P

DOCK = {'kind': 'dock_detector', 'dock_poses': [2.0, 0.0, 0.0]}


def replayed(tmp_path, *more):
    bag = r.Recorder()
    for time in (1, 2, 3):
        links = [r.link(time, *frames, x=2) for frames in (('', ''), *more)]
        bag.add(time, '/tf', r.TF, transforms=links)
    return api.simulate(robot_file(tmp_path, P, dock=DOCK), bag.save(tmp_path / 'bag'))


def test_nameless_transforms_are_named_and_those_beside_them_still_count(tmp_path):
    result = replayed(tmp_path, ('map', 'charging_port'))
    assert 'no frame names' in result.warnings[0] and 'pose_source: odometry' in result.warnings[0]
    assert result.profile.docked.any()


def test_nameless_transforms_alone_are_refused(tmp_path):
    with pytest.raises(api.InputError):
        replayed(tmp_path)

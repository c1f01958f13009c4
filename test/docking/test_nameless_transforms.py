"""Gazebo's world poses, bridged as TF, have no frame names."""

import pytest

import sim_power as api
from support import recordings as r
from support.missions import robot_file
from support.packs import P

DOCK = {'kind': 'dock_detector', 'dock_poses': [2.0, 0.0, 0.0]}


def test_nameless_transforms_are_refused_with_what_to_bridge_instead(tmp_path):
    bag = r.Recorder()
    for time in (1, 2, 3):
        bag.add(time, '/tf', r.TF, transforms=[r.link(time, '', '', x=2)])
    with pytest.raises(api.InputError, match=r'no frame names.*pose_source: odometry'):
        api.simulate(robot_file(tmp_path, P, dock=DOCK), bag.save(tmp_path / 'bag'))

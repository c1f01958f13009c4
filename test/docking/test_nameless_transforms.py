"""Gazebo's world poses, bridged as TF, have no frame names."""

import pytest

import sim_power as api
from support import recordings as r
from support.missions import robot_file
from support.packs import P

DOCK = {'kind': 'dock_detector', 'dock_poses': [2.0, 0.0, 0.0]}


@pytest.mark.parametrize('has_named', [False, True])
def test_nameless_transforms_are_named_and_those_beside_them_still_count(tmp_path, has_named):
    bag = r.Recorder()
    for time in (1, 2, 3):
        links = [r.link(time, '', '', x=2)]
        if has_named:
            links.append(r.link(time, 'map', 'charging_port', x=2))
        bag.add(time, '/tf', r.TF, transforms=links)
    result = api.simulate(robot_file(tmp_path, P, dock=DOCK), bag.save(tmp_path / 'bag'))
    assert 'no frame names' in result.warnings[0] and 'pose_source: odometry' in result.warnings[0]
    assert result.profile.docked.any() == has_named

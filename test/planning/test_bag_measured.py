"""A bag that feeds no consumer, but holds a measured current, points to that."""

import pytest

import sim_power as api
from sim_power import InputError
from support import recordings as r
from support.missions import constant, robot_file
from support.packs import P

DRIVE = {'kind': 'cmd_vel_consumer', 'power_load_rate_x': 36.0}
DOCK = {'kind': 'dock_detector', 'dock_poses': [1.0, 0.0, 0.0]}


def said(folder, nodes, topics, reserve=None):
    """Return the code and the line of each notice, or the refusal."""
    bag = r.Ros1Recorder()
    for time in (0.0, 0.1, 0.2):
        bag.add(time, '/tf', r.TF, transforms=[r.link(time, 'map', 'charging_port')])
        for topic, kind in topics.items():
            bag.add(time, topic, kind)
    params, path = robot_file(folder, P, **nodes), bag.save(folder / f'{len(topics)}.bag')
    try:
        return [f'{n.code} {n}' for n in api.simulate(params, path, reserve=reserve).notices]
    except InputError as error:
        return [str(error)]


@pytest.mark.parametrize(
    ('nodes', 'reserve', 'words'),
    [
        ({'drive': DRIVE}, None, 'has nothing that the robot reads'),
        ({}, None, 'bag_not_read'),
        ({'pc': constant(10)}, None, 'bag_not_read'),
        ({'drive': DRIVE, 'dock': DOCK}, None, 'on /cmd_vel'),
        ({'drive': DRIVE, 'dock': DOCK}, 0.2, 'no reserve can be judged'),
        ({'dock': DOCK}, None, 'gives no consumer any input'),
    ],
)
def test_the_measured_current_is_offered_once_if_there_is_one(tmp_path, nodes, reserve, words):
    (line,) = said(tmp_path, nodes, {'/battery_state': r.STATE}, reserve)
    assert words in line and line.count("drive='current'") == 1
    assert "drive='current'" not in ''.join(said(tmp_path, nodes, {}, reserve))


def test_a_bag_that_feeds_a_consumer_gets_no_such_offer(tmp_path):
    assert said(tmp_path, {'drive': DRIVE}, {'/battery_state': r.STATE, '/cmd_vel': r.TWIST}) == []

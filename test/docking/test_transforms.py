"""Finding the port through the latest transforms, on plain objects shaped like messages."""

import math
from types import SimpleNamespace as Fields

from pytest import approx

from sim_power.docking.transforms import Transforms
from support.recordings import stamp


def send(source, time, parent, child, x=0.0, yaw=0.0):
    turn = Fields(x=0.0, y=0.0, z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    transform = Fields(translation=Fields(x=x, y=0.0, z=0.0), rotation=turn)
    header = Fields(frame_id=parent, stamp=Fields(**stamp(time)))
    link = Fields(header=header, child_frame_id=child, transform=transform)
    source.handler(Fields(transforms=[link]), time)


def test_frames_meet_at_a_common_ancestor_and_are_as_old_as_their_oldest_link():
    moving, static = (tree := Transforms('/tf')).inputs()
    send(static, 0, 'world', 'map', x=1, yaw=math.pi / 2)
    send(moving, 7, 'world', 'odom', x=2)
    send(moving, 9, 'odom', 'port', x=3)
    pose, time = tree.locate('port', 'map')
    assert (*pose.position, pose.yaw, time) == approx((0, -4, 0, -math.pi / 2, 7))


def test_a_transform_that_comes_after_a_newer_one_does_not_move_the_port():
    moving, _ = (tree := Transforms('/tf')).inputs()
    send(moving, 9, 'map', 'port', x=1)
    send(moving, 5, 'map', 'port', x=4)
    pose, time = tree.locate('port', 'map')
    assert (pose.position[0], time) == (1, 9)


def test_a_reset_forgets_moving_frames_and_keeps_static_ones():
    moving, static = (tree := Transforms('/tf')).inputs()
    send(static, 0, 'base', 'port', x=0.5)
    send(moving, 100, 'map', 'base', x=1)
    tree.begin(0.0)
    assert tree.locate('port', 'map') is None
    send(moving, 0.1, 'map', 'base', x=2)
    assert tree.locate('port', 'map').pose.position[0] == 2.5

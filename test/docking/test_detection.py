"""The tag that the detector publishes for Nav2's docking server."""

import math

import pytest
from pytest import approx

from sim_power.core.geometry import Pose, wrap_angle
from sim_power.docking.detector import detect
from sim_power.docking.settings import DockSettings

# What SimpleChargingDock does with a tag, by the values of Nav2's stock file.
STOCK_TURN = Pose.from_angles((0, 0, 0), 0, -1.57, 0).compose(
    Pose.from_angles((0, 0, 0), -1.57, 0, 0)
)
STOCK_SHIFT, STOCK_THRESHOLD = -0.18, 0.05


def aim(base, docks, port_x=0.3, **values):
    """Return where in the world Nav2 sends the robot's base, or None if no dock is seen."""
    settings = DockSettings.from_values(values)
    tag = detect(settings, base, base.shifted((port_x, 0, 0)), docks)
    if tag is None:
        return None
    tag = base.compose(tag)
    x, y, _ = tag.position
    return Pose.planar(x, y, tag.compose(STOCK_TURN).yaw).shifted((STOCK_SHIFT, 0, 0))


@pytest.mark.parametrize('yaw', [0, 1, -2.5, math.pi])
@pytest.mark.parametrize('port_x', [0, 0.07, 0.6])
def test_wherever_the_stock_file_stops_a_robot_of_any_length_is_on_the_contacts(yaw, port_x):
    dock = Pose.planar(3, -2, yaw)
    goal = aim(dock.compose(Pose.planar(-1.2, 0.3, 0.4)), [dock], port_x)
    assert wrap_angle(goal.yaw - yaw) == approx(0, abs=2e-3)
    for short in (0, STOCK_THRESHOLD):
        port = goal.shifted((port_x - short, 0, 0))
        assert math.dist(port.position, dock.position) < 0.031


def test_a_robot_held_by_the_stop_is_within_the_stock_threshold():
    goal = aim(Pose.planar(-1, 0, 0), [Pose()], port_x=0.3)
    assert 0 < goal.position[0] + 0.3 < STOCK_THRESHOLD


def test_the_nearest_dock_is_seen_and_only_within_range():
    docks = [Pose.planar(5, 0, 0), Pose.planar(1.5, 0.2, 0)]
    assert aim(Pose(), docks).position[1] == approx(0.2, abs=1e-3)
    assert aim(Pose(), docks, detection_range=1.4) is None


def test_a_robot_with_its_port_at_the_rear_is_led_in_backwards():
    goal = aim(Pose.planar(-1, 0, 3), [Pose()], -0.3, yaw_offset=math.pi, yaw_tolerance=0.5)
    assert (*goal.position[:2], goal.yaw) == approx((-0.27, 0, 0), abs=2e-3)

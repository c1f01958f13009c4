"""Where a camera on the robot would see a dock's tag."""

from __future__ import annotations

import math
from collections.abc import Iterable

from sim_power.core.geometry import Pose, wrap_angle
from sim_power.docking.settings import DockSettings

# A tag's z axis points into the dock and its y axis up. Nav2's stock rotation undoes this.
TAG = Pose(orientation=(0.5, 0.5, 0.5, 0.5))


def detect(settings: DockSettings, base: Pose, port: Pose, docks: Iterable[Pose]) -> Pose | None:
    """Return the tag of the nearest dock in range, in the frame of the robot's `base`.

    The tag is placed from where that base stands when docked, so one Nav2 file fits any robot.
    """
    offset = settings.limits.contacts_offset
    contacts = min(
        (dock.shifted(offset) for dock in docks),
        key=lambda each: math.dist(each.position, base.position),
    )
    if math.dist(contacts.position, base.position) > settings.detection_range:
        return None
    heading = contacts.yaw + settings.yaw_offset
    if math.isinf(settings.limits.yaw_tolerance) and abs(wrap_angle(port.yaw - heading)) > 2:
        heading += math.pi  # any heading docks, so this dock can be entered from either end
    port_on_robot = base.inverse().compose(port)
    docked_port = Pose(contacts.position, Pose.planar(0.0, 0.0, heading).orientation)
    docked_base = docked_port.compose(port_on_robot.inverse())
    docks_backwards = port_on_robot.position[0] < -settings.tolerance
    way_in = docked_base.compose(Pose.planar(0.0, 0.0, math.pi if docks_backwards else 0.0))
    tag = way_in.shifted((settings.detection_offset, 0.0, 0.0)).compose(TAG)
    return base.inverse().compose(tag)

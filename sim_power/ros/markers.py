"""What RViz shows of a power system: a charge bar over the robot, and the docks."""

from __future__ import annotations

from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Quaternion, Vector3
from geometry_msgs.msg import Pose as PoseMessage
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sim_power.core.geometry import Pose, Vector
from sim_power.core.timing import SECOND
from sim_power.docking.detector import DockDetector
from sim_power.docking.port import Missing
from sim_power.ros.runtime.publisher import Publisher
from sim_power.system.part import SystemPart

PERIOD = SECOND // 10  # of wall time, as a screen needs no more in a fast simulation
LIFETIME = 3  # s, so that the markers of a node that has ended go away
BAR = 0.3  # m, the height of a full bar

Colour = tuple[float, float, float]
GREEN, AMBER, RED = (0.1, 0.75, 0.25), (0.95, 0.65, 0.1), (0.9, 0.15, 0.1)
BLUE, GREY = (0.2, 0.55, 1.0), (0.6, 0.6, 0.6)
LEVELS = {'OK': GREEN, 'LOW': AMBER}


class MarkerOutput:
    """A node's markers on its bus. They are built only while something listens."""

    def __init__(self, node: Any) -> None:
        self._node, self._sent = node, 0
        self._publisher = Publisher(node, MarkerArray, node.part.settings.bus_topic('markers'))

    @property
    def is_due(self) -> bool:
        return self._node.wall - self._sent >= PERIOD and self._publisher.is_wanted

    def send(self, markers: list[Marker]) -> None:
        self._sent = self._node.wall
        for number, marker in enumerate(markers):
            marker.ns, marker.id = self._node.full_name, number
        if markers:
            self._publisher.send(MarkerArray(markers=markers))


def charge_bar(part: SystemPart, percentage: float) -> list[Marker]:
    """Return an upright bar, which reads the same from every side, and its figure."""
    settings, battery = part.settings, part.bus.battery
    frame, foot = settings.marker_frame, settings.marker_height
    colour = LEVELS.get(battery.level(percentage), RED)
    state = ' empty' if battery.cutoff else ' charging' if battery.current > 0 else ''
    filled = max(BAR * percentage, 0.001)  # RViz refuses a size of 0

    def above(height: float) -> Pose:
        return Pose((0.0, 0.0, foot + height))

    bar = [
        _marker(Marker.CYLINDER, frame, above(BAR / 2), (0.05, 0.05, BAR), GREY, 0.4),
        _marker(Marker.CYLINDER, frame, above(filled / 2), (0.06, 0.06, filled), colour),
        _marker(Marker.TEXT_VIEW_FACING, frame, above(BAR + 0.08), (0.0, 0.0, 0.1), colour),
    ]
    bar[-1].text = f'{percentage:.0%}{state}' if battery.spec.present else 'absent'
    for marker in bar:
        marker.frame_locked = True
    return bar


def docks(detector: DockDetector) -> list[Marker]:
    """Return each dock's contacts, and a disc within which the port docks."""
    settings, frame, view = detector.settings, detector.port.world, Pose()
    if settings.markers_in_base_frame:
        try:
            frame, view = settings.base_frame, detector.port.locate_base(settings).pose.inverse()
        except Missing:
            return []
    if not frame:  # no odometry has named it yet
        return []
    found, width = [], 2 * settings.tolerance
    for name, dock in detector.docks.items():
        place = view.compose(dock.shifted(settings.limits.contacts_offset))
        colour = GREEN if name == detector.dock else BLUE
        found.append(_marker(Marker.CUBE, frame, place, (0.02, 0.1, 0.04), AMBER))
        found.append(_marker(Marker.CYLINDER, frame, place, (width, width, 0.01), colour, 0.6))
    return found


def pose_message(pose: Pose) -> PoseMessage:
    (x, y, z), (qx, qy, qz, qw) = pose
    return PoseMessage(
        position=Point(x=x, y=y, z=z), orientation=Quaternion(x=qx, y=qy, z=qz, w=qw)
    )


def _marker(
    shape: int, frame: str, pose: Pose, size: Vector, colour: Colour, opacity: float = 1.0
) -> Marker:
    """Return a marker with no stamp, which RViz places by the latest transforms."""
    (x, y, z), (r, g, b) = size, colour
    marker = Marker(
        type=shape,
        pose=pose_message(pose),
        scale=Vector3(x=x, y=y, z=z),
        color=ColorRGBA(r=r, g=g, b=b, a=opacity),
        lifetime=Duration(sec=LIFETIME),
    )
    marker.header.frame_id = frame
    return marker

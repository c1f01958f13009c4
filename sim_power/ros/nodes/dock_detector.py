"""The `dock_detector` node."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.util import find_spec

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Bool, String

from sim_power.config.nodes import NodeConfig
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.silence import Wait
from sim_power.docking import occupancy
from sim_power.docking.detector import DockDetector
from sim_power.ros import conversions, markers
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import FLEET_DEPTH, Publisher
from sim_power.ros.runtime.ros_node import RosNode


class DockDetectorNode(PowerNode[DockDetector]):
    def __init__(self, ros: RosNode, config: NodeConfig) -> None:
        if config.settings.pose_source == 'tf' and not find_spec('tf2_msgs'):
            raise InputError(
                f"{config.full_name}: pose_source: tf needs tf2_ros's messages, tf2_msgs, which "
                'are not installed; source a full ROS 2, or set pose_source: odometry'
            )
        super().__init__(ros, config)

    def wire(self) -> None:
        present = self.part.settings.bus_topic('charger_present')
        self.present = Publisher(self, Bool, present, direct=True)
        self._was_charging = False
        self.status = Publisher(self, String, '~/status')
        self.detections: Publisher | None = None
        self.markers = markers.MarkerOutput(self)
        if not self.part.board.post:
            claims = Publisher(self, String, occupancy.TOPIC, essential=True, depth=FLEET_DEPTH)
            self.part.board.post = claims.send_data

    def begin(self, time: float) -> None:
        self._lacks: list[Notice] = []  # the part names them again in each update
        super().begin(time)

    def warn(self, notice: Notice) -> None:
        (self._lacks.append if notice.code == 'dock_input_missing' else super().warn)(notice)

    def update(self, now: float) -> bool:
        lacked, self._lacks = self._lacks, []
        is_done = super().update(now)
        if bool(lacked) != bool(self._lacks):
            self.check_waits()
        return is_done

    def awaited(self) -> Iterator[Wait]:
        yield from super().awaited()
        yield from map(Wait, self._lacks)

    def publish(self, now: float) -> None:
        if self._may_speak():
            self.present.send_data(self.part.is_charging)
        self._was_charging = self.part.is_charging
        self.status.send_data(self.part.status)
        if self.part.settings.publish_detected_pose:
            self._publish_detection()
        if self.markers.is_due:
            self.markers.send(markers.docks(self.part))

    def _may_speak(self) -> bool:
        """Keep the detectors of one bus, in several processes, from contradicting each other."""
        board, bus = self.part.board, self.part.bus
        if not self.part.is_charging:
            return not board.is_fed_elsewhere(bus)
        # The others say false until they hear the claim, so it gets a start of one update.
        return self._was_charging or (
            self.ros.count_publishers(self.present.name) <= len(board.feeding[bus])
        )

    def _publish_detection(self) -> None:
        # Made only when asked for, so that a real camera's detector can own the topic.
        self.detections = self.detections or Publisher(
            self, PoseStamped, 'detected_dock_pose', essential=True
        )
        if self.part.detection and self.detections.is_wanted:
            tag, time = self.part.detection
            header = conversions.header(time, self.part.settings.base_frame)
            self.detections.send(PoseStamped(header=header, pose=markers.pose_message(tag)))

"""The latest transform of each frame, from a TF topic and its static twin.

tf2's buffer needs a ROS installation, which bag replay must do without, and docking asks only
where the port is now.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from sim_power.core import messages
from sim_power.core.geometry import Pose
from sim_power.core.inputs import PartInput
from sim_power.core.parts import Listener
from sim_power.core.timing import OTHER_CLOCK, REWIND

TIMELESS = math.inf  # the time of what cannot grow old


class Sighting(NamedTuple):
    pose: Pose
    time: float


class Transforms(Listener):
    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._links: dict[str, tuple[str, Sighting]] = {}  # by frame: its parent, and it in that

    def inputs(self) -> list[PartInput]:
        topic, static = self._topic, f'{self._topic}_static'
        return [
            PartInput(
                messages.TF,
                topic,
                self._on_moving,
                reports_silence=True,
                pooled=True,
                post_dated=True,
            ),
            PartInput(
                messages.TF, static, self._on_static, required=False, latched=True, lasting=True
            ),
        ]

    def begin(self, time: float) -> None:
        links = self._links.items()
        self._links = {frame: link for frame, link in links if link[1].time == TIMELESS}

    def _on_static(self, message: Any, time: float) -> None:
        self._on_moving(message, TIMELESS)

    def _on_moving(self, message: Any, time: float) -> None:
        for link in message.transforms:
            pose = messages.pose(link.transform.translation, link.transform.rotation)
            frame = link.child_frame_id.lstrip('/')
            known, stamp = self._links.get(frame), messages.stamp_of(link)
            when = stamp if stamp and time - OTHER_CLOCK <= stamp <= time + REWIND else time
            if frame and not (known and when < known[1].time < TIMELESS):  # else it came late
                self._links[frame] = (link.header.frame_id.lstrip('/'), Sighting(pose, when))
        if not all(link.child_frame_id for link in message.transforms):
            raise messages.BadMessage(
                "its transforms have no frame names, as Gazebo's bridged world poses do; bridge "
                "the model's PosePublisher instead, or its OdometryPublisher with pose_source: "
                'odometry'
            )

    def locate(self, frame: str, world: str) -> Sighting | None:
        """Return a frame's pose in another, with the time of the oldest link between them."""
        of_world = self._in_ancestors(world)
        for ancestor, (pose, time) in self._in_ancestors(frame).items():
            if ancestor in of_world:
                origin, its_time = of_world[ancestor]
                return Sighting(origin.inverse().compose(pose), min(time, its_time))
        return None

    def _in_ancestors(self, frame: str) -> dict[str, Sighting]:
        found: dict[str, Sighting] = {}
        seen = Sighting(Pose(), TIMELESS)
        while frame not in found:
            found[frame] = seen
            if frame in self._links:
                frame, link = self._links[frame]
                seen = Sighting(link.pose.compose(seen.pose), min(seen.time, link.time))
        return found

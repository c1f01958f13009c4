"""What the consumers share whose power follows another input, and also the robot's velocity."""

from __future__ import annotations

import math
from typing import Any

from sim_power.core.geometry import Pose
from sim_power.core.messages import pose, vector
from sim_power.core.notices import Warn
from sim_power.core.odometry import STILL, BodyMotion, OdometryReader
from sim_power.devices.consumers.base import BaseConsumer, C


class VelocityConsumer(BaseConsumer[C]):
    """Keeps the last `motion` on an `odometry_topic`, which is optional."""

    motion: BodyMotion | None = None
    motion_heard, motion_interval = -math.inf, math.inf
    # What it would draw more with the twist in the other frame: now, and since that was ruled out.
    _other_watts = _other_joules = _since = 0.0

    def __init__(self, settings: Any, warn: Warn) -> None:
        super().__init__(settings, warn)
        self.reader = OdometryReader(settings.odometry_topic, 'child', warn, watts=self._watts_at)

    def _watts_at(self, level: float, climb: float) -> float:
        own, self.motion = self.motion, BodyMotion(Pose(), (level, 0.0, climb), STILL)
        watts, self.motion = self.demand() if self.settings.enabled else 0.0, own
        return watts

    def report_faults(self, has_ended: bool) -> None:
        self.reader.check.report_faults(has_ended)

    def take_motion_as_true(self) -> None:
        self.reader.is_checked = False

    def on_odometry(self, message: Any, time: float) -> None:
        reader, frame = self.reader, self.reader.twist.frame
        place = pose(message.pose.pose.position, message.pose.pose.orientation)
        velocity = vector(message.twist.twist.linear, 'a speed')
        self.motion_interval, self.motion_heard = time - self.motion_heard, time
        if self._other_watts:
            self._other_joules += self._other_watts * self.motion_interval
        reader.look(message, time)
        if reader.twist.frame != frame:
            self.restated_joules, self._other_joules = (self._since, self._other_joules), 0.0
        if reader.twist.confirmed == time or not self._other_joules:
            self._since, self._other_joules = time, 0.0
        own, self._other_watts = reader.motion(place, velocity, STILL), 0.0
        if reader.is_checked and self.settings.enabled and not reader.twist.is_sure:
            self.motion = reader.motion(place, velocity, STILL, reader.twist.other_frame)
            other_watts, self.motion = self.demand(), own
            self._other_watts = other_watts - self.demand()
        self.motion = own

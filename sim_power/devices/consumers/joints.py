"""Reading speeds and efforts out of JointState messages."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from sim_power.core.errors import number_of
from sim_power.core.messages import BadMessage, finite
from sim_power.core.notices import Notice, Warn

JOINT_STATE = 'sensor_msgs/msg/JointState'
PATIENCE = 5.0  # seconds of a suspicious input before a warning
# By joint name: speed, and effort where the message has one.
Joints = dict[str, tuple[float, float | None]]


def read_joints(message: Any, wanted: Sequence[str]) -> Joints:
    """Return the `wanted` joints that are in the message, or all if none is named."""
    names, speeds, efforts = message.name, message.velocity, message.effort
    if wanted and len(names) and not any(name in wanted for name in names):
        return {}  # another publisher's joints
    if not len(names) or len(speeds) != len(names) or len(efforts) not in (0, len(names)):
        raise BadMessage(
            f'it has {number_of(len(names), "name")}, '
            f'{number_of(len(speeds), "velocity", "velocities")} and '
            f'{number_of(len(efforts), "effort")}; '
            'publish a velocity for each name, and an effort for each or for none'
        )
    joints: Joints = {}
    for i, name in enumerate(names):
        if not wanted or name in wanted:
            known = len(efforts) and not math.isnan(efforts[i])
            effort = finite(efforts[i], 'an effort') if known else None
            joints[name] = (finite(speeds[i], 'a velocity'), effort)
    return joints


class JointSet:
    """The latest state of joints that may arrive in several publishers' messages."""

    def __init__(self, wanted: Sequence[str], topic: str, warn: Warn) -> None:
        self.joints: Joints = {}
        self._heard: dict[str, float] = {}
        self._unseen, self._topic, self._warn = set(wanted), topic, warn
        self._first_heard = math.inf

    def update(self, joints: Joints, time: float, timeout: float) -> None:
        """Take in a message's joints, and drop those that have been silent for `timeout`."""
        if self._unseen:
            self._check_names(joints, time)
        self.joints.update(joints)
        self._heard.update(dict.fromkeys(joints, time))
        if len(self.joints) > len(joints):
            for name in [name for name, heard in self._heard.items() if time - heard > timeout]:
                del self.joints[name], self._heard[name]

    def _check_names(self, joints: Joints, time: float) -> None:
        self._unseen.difference_update(joints)
        self._first_heard = min(self._first_heard, time)
        if self._unseen and time - self._first_heard >= PATIENCE:
            text = f'{", ".join(sorted(self._unseen))} never came'
            self._warn(Notice('joint_never_came', self._topic, text, 'check the names in joints'))

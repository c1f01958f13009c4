"""A load from joints' speed and torque."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sim_power.core.errors import number_of
from sim_power.core.inputs import Input
from sim_power.core.messages import finite
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import UNSET, SettingError, param
from sim_power.devices.consumers.base import BaseConsumer, ConsumerSettings, timeout_param
from sim_power.devices.consumers.joints import JOINT_STATE, PATIENCE, JointSet, read_joints
from sim_power.devices.consumers.mechanics import copper_loss, shaft_power

TURNING = 1e-3


@dataclass(frozen=True)
class MotorSettings(ConsumerSettings):
    joint_states_topic: str = param(
        'joint_states', 'The consumer reads JointState messages from this topic.', topic=True
    )
    joints: tuple[str, ...] = param(
        (), 'Only these joints draw power. If empty, all joints do.', read_only=True
    )
    wrench_topics: tuple[str, ...] = param(
        (),
        'If set, the torques come from these WrenchStamped topics instead of the joint efforts. '
        'List one topic for each entry of joints.',
        topic=True,
    )
    wrench_axis: str = param(
        'z', "The joints turn about this axis of the wrench's frame.", choices=('x', 'y', 'z')
    )
    efficiency: float = param(
        1.0,
        'The motors turn this fraction of their electrical power into shaft power.',
        above=0,
        maximum=1,
    )
    default_effort: float = param(
        1.0,
        'This effort is used for a joint whose effort is missing or NaN.',
        unit='N·m',
        minimum=0,
    )
    torque_constant: float = param(
        UNSET,
        'Each motor gives this much torque for each ampere, measured at the joint, so after any '
        'gearbox. Set it together with winding_resistance.',
        unit='N·m/A',
        above=0,
    )
    winding_resistance: float = param(
        UNSET,
        'If set, each motor also loses its current squared times this resistance, even while it '
        'holds still. Set it together with torque_constant, and leave this loss out of efficiency.',
        unit='Ω',
        minimum=0,
    )
    input_timeout: float = timeout_param()

    @property
    def has_copper_loss(self) -> bool:
        return not math.isnan(self.winding_resistance)

    def validate(self) -> None:
        if self.has_copper_loss and math.isnan(self.torque_constant):
            raise SettingError(
                'winding_resistance',
                'is set without torque_constant, which gives the current in the winding; '
                'set both together, or neither',
            )
        if not self.has_copper_loss and not math.isnan(self.torque_constant):
            raise SettingError(
                'torque_constant',
                'is set without winding_resistance, which turns the current into a loss; '
                'set both together, or neither',
            )
        if self.wrench_topics and len(self.wrench_topics) != len(self.joints):
            raise SettingError(
                'wrench_topics',
                f'has {number_of(len(self.wrench_topics), "entry", "entries")} '
                f'for {number_of(len(self.joints), "joint")}; '
                'list the joints, and one topic for each in the same order',
            )


class MotorConsumer(BaseConsumer[MotorSettings]):
    kind = 'motor_consumer'
    settings_type = MotorSettings

    def __init__(self, settings: MotorSettings, warn: Warn) -> None:
        super().__init__(settings, warn)
        self.state = JointSet(settings.joints, settings.joint_states_topic, warn)
        self.torques: dict[str, float] = {}
        self.effortless_since = math.inf
        self.torque_check = TorqueCheck(warn)

    def inputs(self) -> list[Input]:
        s = self.settings
        wrenches = [
            Input('geometry_msgs/msg/WrenchStamped', topic, partial(self.on_wrench, joint))
            for joint, topic in zip(s.joints, s.wrench_topics, strict=False)
        ]
        return [Input(JOINT_STATE, s.joint_states_topic, self.on_joint_states), *wrenches]

    def on_joint_states(self, message: Any, time: float) -> bool:
        joints = read_joints(message, self.settings.joints)
        self.state.update(joints, time, self.timeout)
        if not joints:
            return False
        if not self.settings.wrench_topics:
            self._check_efforts(time)
        if self.settings.has_copper_loss:
            known = self.state.joints.items()
            self.torque_check.look(
                {n: self.torques.get(n, effort) for n, (_, effort) in known}, time
            )
        return True

    def on_wrench(self, joint: str, message: Any, time: float) -> None:
        torque = getattr(message.wrench.torque, self.settings.wrench_axis)
        self.torques[joint] = finite(torque, 'the torque')

    def demand(self) -> float:
        s = self.settings
        shafts = (
            (speed, self.torques.get(name, s.default_effort if effort is None else effort))
            for name, (speed, effort) in self.state.joints.items()
        )
        watts = shaft_power(shafts) / s.efficiency
        if s.has_copper_loss:
            watts += copper_loss(self._motor_torques(), s.torque_constant, s.winding_resistance)
        return watts

    def hold(self) -> float:
        return self.settings.input_timeout

    def _motor_torques(self) -> Iterator[float]:
        """Yield the torques. default_effort is what turning takes, and says nothing of holding."""
        for name, (speed, effort) in self.state.joints.items():
            if (torque := self.torques.get(name, effort)) is not None:
                yield torque
            elif abs(speed) > TURNING:
                yield self.settings.default_effort

    def _check_efforts(self, time: float) -> None:
        joints = self.state.joints.values()
        if any(effort != 0.0 for _, effort in joints) or all(abs(v) <= TURNING for v, _ in joints):
            self.effortless_since = math.inf
            return
        self.effortless_since = min(self.effortless_since, time)
        if time - self.effortless_since >= PATIENCE - 1e-6:
            text = (
                'the joints turn but their effort is zero, so they draw nothing '
                "(Gazebo's JointStatePublisher reports no effort)"
            )
            fix = (
                'add a ForceTorque sensor to each joint and list it in wrench_topics, or use '
                'cmd_vel_consumer'
            )
            self.warn(Notice('no_joint_effort', self.settings.joint_states_topic, text, fix))


class TorqueCheck:
    """Warns once of each joint whose torque stays missing, or has never been other than zero."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._loaded: set[str] = set()  # the joints that have reported a torque other than zero
        self._lacking_since: dict[str, float] = {}
        self._named: set[str] = set()

    def look(self, torques: Mapping[str, float | None], time: float) -> None:
        overdue = []
        for name, torque in torques.items():
            if torque:
                self._loaded.add(name)
            if torque is not None and name in self._loaded:
                self._lacking_since.pop(name, None)
            elif name not in self._named:
                since = self._lacking_since.setdefault(name, time)
                if time - since >= PATIENCE - 1e-6:
                    overdue.append(name)
        if overdue:
            self._named.update(overdue)
            text = 'the torque is missing or always zero, so holding still costs nothing there'
            fix = (
                'if there is a load, publish the effort or use wrench_topics, and list only the '
                'joints that have a motor in joints'
            )
            self._warn(Notice('no_holding_torque', ', '.join(overdue), text, fix))

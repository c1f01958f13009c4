"""A load from joints' speed and torque."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from sim_power.core.errors import number_of
from sim_power.core.inputs import Input
from sim_power.core.messages import finite
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import UNSET, SettingError, given, param
from sim_power.devices.consumers.base import BaseConsumer, ConsumerSettings, timeout_param
from sim_power.devices.consumers.joint_positions import PositionCheck
from sim_power.devices.consumers.joints import (
    JOINT_STATE,
    TURNING,
    EffortCheck,
    JointSet,
    read_joints,
)
from sim_power.devices.consumers.mechanics import copper_loss, shaft_power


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
        UNSET,
        'A joint takes this effort while it turns, if its own is missing, NaN or always 0. '
        'It is required for such a joint.',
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
        self._efforts = EffortCheck()
        self._positions = PositionCheck(settings.joint_states_topic, warn)

    def inputs(self) -> list[Input]:
        s = self.settings
        wrenches = [
            Input('geometry_msgs/msg/WrenchStamped', topic, partial(self.on_wrench, joint))
            for joint, topic in zip(s.joints, s.wrench_topics, strict=False)
        ]
        return [Input(JOINT_STATE, s.joint_states_topic, self.on_joint_states), *wrenches]

    def on_joint_states(self, message: Any, time: float) -> bool:
        joints = read_joints(message, self.settings.joints)
        self.state.update(joints, time, self.timeout, self.settings.follows_period)
        if not joints:
            return False
        self._efforts.look(joints, time)
        self._positions.look(message, joints, time)
        return True

    def on_wrench(self, joint: str, message: Any, time: float) -> None:
        torque = getattr(message.wrench.torque, self.settings.wrench_axis)
        self.torques[joint] = finite(torque, 'the torque')

    def demand(self) -> float:
        s = self.settings
        shafts = list(self._shafts())
        watts = shaft_power(shafts) / s.efficiency
        if s.has_copper_loss:
            torques = (torque for _, torque in shafts)
            watts += copper_loss(torques, s.torque_constant, s.winding_resistance)
        return watts

    def hold(self) -> float:
        return self.settings.input_timeout

    def _shafts(self) -> Iterator[tuple[float, float]]:
        """Yield speeds and torques. default_effort is what turning takes, and not holding."""
        loaded, default = self._efforts.loaded, self.settings.default_effort
        holding = self._positions.holding
        for name, (speed, effort) in self.state.joints.items():
            if name in holding and abs(speed) < holding[name][0]:
                speed = holding[name][1]
            if name in self.torques:
                yield speed, self.torques[name]
            elif name in loaded and (effort is not None or math.isnan(default)):
                yield speed, loaded[name]
            elif abs(speed) > TURNING:
                yield speed, given(default, 0.0)

    def report_faults(self, has_ended: bool) -> None:
        s = self.settings
        if not s.enabled:
            return
        self.state.report_faults(has_ended)
        self._positions.report_faults(has_ended)
        if not math.isnan(s.default_effort):
            return
        if names := [name for name in self._efforts.blind(has_ended) if name not in self.torques]:
            text = f'{", ".join(names)} turned with an effort that is missing, NaN or always 0'
            fix = (
                'add the line "default_effort: X", where X is the N·m that turning takes; '
                'or publish the efforts, in Gazebo with ForceTorque sensors in wrench_topics; '
                'or list in joints only those that have a motor'
            )
            self.warn(Notice('no_joint_effort', s.joint_states_topic, text, fix))
        elif s.has_copper_loss and (
            names := [name for name in self._efforts.mute(has_ended) if name not in self.torques]
        ):
            text = f'{", ".join(names)} reported no effort, so what holding takes is not known'
            fix = (
                'publish the efforts or use wrench_topics, or list in joints only those that have '
                'a motor'
            )
            self.warn(Notice('no_holding_torque', s.joint_states_topic, text, fix))

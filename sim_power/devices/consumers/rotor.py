"""A load from a multicopter's rotor speeds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from sim_power.core.inputs import Input
from sim_power.core.messages import BadMessage
from sim_power.core.notices import Notice, Warn
from sim_power.core.params.declaration import UNSET, SettingError, given, param
from sim_power.devices.consumers.base import (
    ConsumerSettings,
    gravity_param,
    timeout_param,
)
from sim_power.devices.consumers.doubt import Doubt
from sim_power.devices.consumers.joint_positions import PositionCheck
from sim_power.devices.consumers.joints import JOINT_STATE, EffortCheck, JointSet, read_joints
from sim_power.devices.consumers.mechanics import shaft_power
from sim_power.devices.consumers.rotor_physics import (
    STEADY_TIME,
    TURNING,
    HoverFinder,
    climbing_power,
    typical_speed,
)
from sim_power.devices.consumers.velocity import VelocityConsumer
from sim_power.devices.gaps import BRIDGED_PERIODS, LONGEST_PERIOD

FASTEST = 1e5  # rad/s, about a million turns a minute
IDLING = 0.2  # of a hover's speed, under which the joints may be slowed ones
PATIENCE = 10.0  # s for which rotors idle before a take-off
SLOWDOWN = (
    "the model's rotorVelocitySlowdownSim in Gazebo (10 if it has none), or 1 if the joint states "
    'have the true speeds'
)


@dataclass(frozen=True)
class RotorSettings(ConsumerSettings):
    joint_states_topic: str = param(
        'joint_states',
        'The consumer reads the rotor speeds from this JointState topic.',
        topic=True,
    )
    joints: tuple[str, ...] = param(
        (), 'These joints are the rotors. If empty, all joints are.', read_only=True
    )
    rotor_velocity_slowdown: float = param(
        UNSET,
        "The true rotor speed is the joint speed times this. Copy Gazebo's "
        'rotorVelocitySlowdownSim, which is often 10, or write 1 for true speeds. '
        'It is required with torque_coefficient.',
        above=0,
        maximum=1000,
    )
    torque_coefficient: float = param(
        0.0,
        "A rotor's torque is this times its true speed squared; in Gazebo it is motorConstant × "
        'momentConstant. At 0 the joint effort is used instead.',
        unit='N·m·s²',
        minimum=0,
        maximum=100,
    )
    rotor_power_coefficient: float = param(
        1.0,
        'The electrical power is the shaft power times this. Set it to 1 / efficiency.',
        minimum=0,
    )
    constant_power: float = param(
        0.0,
        'This power is added to that of the rotors. '
        'It is drawn even when they are still or no joint states arrive.',
        unit='W',
        minimum=0,
    )
    hover_power: float = param(
        UNSET,
        'The drone draws this much in a hover, including constant_power. '
        'If set, power follows from rotor speed alone and no torque is needed.',
        unit='W',
        above=0,
    )
    hover_speed: float = param(
        UNSET,
        'The drone draws hover_power at this true rotor speed. '
        'If unset, a steady speed stands in, and is reported as a fault.',
        unit='rad/s',
        minimum=TURNING,
    )
    odometry_topic: str = param(
        '',
        "If set, the climb rate on this Odometry topic adds the power of climbing, which Gazebo's "
        'rotor speeds do not show.',
        topic=True,
    )
    mass: float = param(
        UNSET,
        'The drone has this mass in flight. It is required with odometry_topic.',
        unit='kg',
        above=0,
    )
    gravity: float = gravity_param(minimum=0)
    input_timeout: float = timeout_param()

    @property
    def is_calibrated(self) -> bool:
        return not math.isnan(self.hover_power)

    @property
    def slowdown(self) -> float:
        return given(self.rotor_velocity_slowdown, 1.0)

    def validate(self) -> None:
        if self.hover_power <= self.constant_power:
            raise SettingError(
                'hover_power',
                f'{self.hover_power:g} W is not above constant_power ({self.constant_power:g} W), '
                'which it includes; raise it',
            )
        if self.odometry_topic:
            self.require('mass', 'the flying mass in kg', 'with odometry_topic')
        if self.torque_coefficient and not self.is_calibrated:
            self.require('rotor_velocity_slowdown', SLOWDOWN, 'with torque_coefficient')

    def notices(self) -> list[Notice]:
        found = []
        if self.is_calibrated and self.torque_coefficient:
            text = 'torque_coefficient has no effect beside hover_power'
            found.append(Notice('figure_not_needed', '', text, 'remove one'))
        if not (self.is_calibrated or math.isnan(self.hover_speed)):
            text = 'hover_speed has no effect without hover_power'
            found.append(Notice('figure_not_needed', '', text, 'set that, or remove it'))
        if not (self.odometry_topic or math.isnan(self.mass)):
            text = 'mass has no effect without odometry_topic'
            found.append(Notice('figure_not_needed', '', text, 'set that, or remove it'))
        return found


class RotorConsumer(VelocityConsumer[RotorSettings]):
    kind = 'rotor_consumer'
    settings_type = RotorSettings
    _heard = math.inf
    _fastest = 0.0
    joint_speed = 0.0  # the typical one, before the slow-down is undone

    def __init__(self, settings: RotorSettings, warn: Warn) -> None:
        super().__init__(settings, warn)
        self.state = JointSet(settings.joints, settings.joint_states_topic, warn)
        self.hover = HoverFinder()
        self._positions = PositionCheck(settings.joint_states_topic, warn, fastest=math.pi)
        self._efforts, self._guessed, self._slowed = (
            EffortCheck(),
            Doubt(STEADY_TIME),
            Doubt(PATIENCE),
        )

    def inputs(self) -> list[Input]:
        s = self.settings
        inputs = [Input(JOINT_STATE, s.joint_states_topic, self.on_joint_states)]
        if s.odometry_topic:
            inputs.append(Input('nav_msgs/msg/Odometry', s.odometry_topic, self.on_odometry))
        return inputs

    def on_joint_states(self, message: Any, time: float) -> bool:
        s = self.settings
        joints = read_joints(message, s.joints)
        if any(abs(speed) > FASTEST for speed, _ in joints.values()):
            raise BadMessage('a velocity is beyond any rotor; publish it in rad/s')
        self.state.update(joints, time, self.timeout, self.settings.follows_period)
        if not joints:
            return False
        self._positions.look(message, joints, time)
        self.joint_speed = typical_speed([speed for speed, _ in self.state.joints.values()])
        period = min(self.motion_interval, LONGEST_PERIOD) if s.follows_period else 0.0
        if time - self.motion_heard > max(self.timeout, BRIDGED_PERIODS * period):
            self.motion = None
        # It always watches, so that hover_power can be set in flight.
        self.hover.observe(self.joint_speed, time)
        seconds, self._heard = max(time - self._heard, 0.0), time
        if s.enabled and s.is_calibrated:
            self._weigh_hover_speed(seconds)
        elif s.enabled and not s.torque_coefficient:
            self._efforts.look(joints, time)
        return True

    def demand(self) -> float:
        s = self.settings
        watts = self._calibrated_watts() if s.is_calibrated else self._torque_watts()
        if self.motion and watts and self.joint_speed >= TURNING:
            # The equation scales, so electrical watts take a weight scaled in the same way.
            weight = s.rotor_power_coefficient * s.mass * s.gravity
            watts = climbing_power(watts, weight, self.motion.place.rotate(self.motion.linear)[2])
        return watts + s.constant_power

    def idle(self) -> float:
        return max(super().idle(), self.settings.constant_power)

    def hold(self) -> float:
        return self.settings.input_timeout

    def _torque_watts(self) -> float:
        s = self.settings
        k, joints = s.torque_coefficient, self.state.joints.values()
        true = ((speed * s.slowdown, effort) for speed, effort in joints)
        shafts = ((speed, k * speed**2 if k else effort or 0.0) for speed, effort in true)
        return s.rotor_power_coefficient * shaft_power(shafts)

    def _calibrated_watts(self) -> float:
        s = self.settings
        # Until a hover has been seen, rotors that turn are taken to be hovering.
        seen = self.hover.speed or (self.joint_speed if self.joint_speed >= TURNING else 0.0)
        hover = given(s.hover_speed / s.slowdown, seen)
        return (
            (s.hover_power - s.constant_power) * (self.joint_speed / hover) ** 3 if hover else 0.0
        )

    def _weigh_hover_speed(self, seconds: float) -> None:
        s, is_turning = self.settings, self.joint_speed >= TURNING
        self._fastest = max(self._fastest, self.joint_speed)
        if math.isnan(s.hover_speed):
            self._guessed.add(seconds, is_turning, is_turning)
        elif math.isnan(s.rotor_velocity_slowdown):
            self._slowed.add(seconds, is_turning, is_turning)

    def report_faults(self, has_ended: bool) -> None:
        s = self.settings
        super().report_faults(has_ended)
        if s.enabled:
            self.state.report_faults(has_ended)
            self._positions.report_faults(has_ended)
        if self._efforts.blind(has_ended):
            text = 'rotors turned with an effort that is missing, NaN or always 0, as in Gazebo'
            fix = 'set torque_coefficient or hover_power, or list the rotors alone in joints'
            self.warn(Notice('no_joint_effort', s.joint_states_topic, text, fix))
        if self._guessed.matters(has_ended):
            speed = (self.hover.speed or self._fastest) * s.slowdown
            text = f'the rotors turned at {speed:.4g} rad/s, and nothing says if that is a hover'
            fix = 'add the line "hover_speed: X", where X is their rad/s in a hover'
            self.warn(Notice('hover_speed_guessed', '', text, fix))
        if self._fastest < IDLING * s.hover_speed and self._slowed.matters(has_ended):
            text = 'the joints turn far slower than hover_speed, as slowed ones would'
            fix = f'add the line "rotor_velocity_slowdown: X", where X is {SLOWDOWN}'
            self.warn(Notice('size_missing', '', text, fix))

"""A load from changes in the robot's kinetic and potential energy."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from sim_power.core.geometry import Vector
from sim_power.core.inputs import Input
from sim_power.core.messages import finite
from sim_power.core.notices import Notice, Warn
from sim_power.core.odometry import OdometryReader, TwistReader
from sim_power.core.params.declaration import UNSET, SettingError, param
from sim_power.core.pose_check import LONGEST_LEG, TOLERATED
from sim_power.devices.consumers.base import (
    BaseConsumer,
    ConsumerSettings,
    gravity_param,
    timeout_param,
)
from sim_power.devices.consumers.doubt import Doubt
from sim_power.devices.consumers.drive import PATIENCE, TRACK_OF_ONE_KG
from sim_power.devices.consumers.mechanics import kinetic_energy, mechanical_power

SHORT_RUN = 2  # messages in one direction, where real motion takes more
LEAST_SWINGS = 10
CLOSE = 25  # messages between two swings; real motion has one now and then, as in a corner
LEAST_JOULES = 1.0


@dataclass(frozen=True)
class MechanicalEnergySettings(ConsumerSettings):
    odometry_topic: str = param(
        'ground_truth/odom',
        'The consumer reads Odometry from this topic. '
        'Climbing counts only if it has the true height, which wheel odometry lacks.',
        topic=True,
    )
    mass: float = param(UNSET, 'The robot has this mass. It is required.', unit='kg', above=0)
    inertia: tuple[float, ...] = param(
        (),
        "Give the robot's inertia as ixx, iyy, izz, optionally followed by ixy, ixz, iyz. "
        'It is required once rotation takes a part of the energy that matters.',
        unit='kg·m²',
    )
    gravity: float = gravity_param(minimum=0)
    efficiency: float = param(
        1.0,
        'The drive turns this fraction of its electrical power into mechanical power.',
        above=0,
        maximum=1,
        fitted=True,
    )
    friction: float = param(
        0.0,
        'Friction costs this many watts for each joule of kinetic energy.',
        unit='1/s',
        minimum=0,
        fitted=True,
    )
    regeneration_efficiency: float = param(
        0.0,
        'Braking and descending return this fraction of their energy to the battery. '
        'At 0 they cost as much as accelerating and climbing.',
        minimum=0,
        maximum=1,
    )
    ignore_first_duration: float = param(
        1.0,
        'The consumer ignores motion for this long after the first odometry message, while the '
        'robot settles.',
        unit='s',
        minimum=0,
    )
    input_timeout: float = timeout_param()

    def validate(self) -> None:
        if len(self.inertia) not in (0, 3, 6) or any(i < 0 for i in self.inertia[:3]):
            raise SettingError(
                'inertia', 'is not an inertia; write [ixx, iyy, izz], none negative, or all six'
            )
        self.require('mass', "the robot's mass in kg")


class BodyState(NamedTuple):
    time: float
    height: float
    linear: Vector
    angular: Vector


class EnergyChange(NamedTuple):
    """From one message to the next: the joules that the body gained, and that friction took."""

    seconds: float
    gained: float
    friction: float


class MechanicalEnergyConsumer(BaseConsumer[MechanicalEnergySettings]):
    kind = 'mechanical_energy_consumer'
    settings_type = MechanicalEnergySettings
    looks_back = True
    first_time = math.inf
    # Speeds are kept, not energies, so that a new mass is not mistaken for a climb.
    before: BodyState | None = None
    latest: BodyState | None = None

    def __init__(self, settings: MechanicalEnergySettings, warn: Warn) -> None:
        super().__init__(settings, warn)
        self._chatter = Chatter(settings.odometry_topic, warn)
        # It pays for every change of speed, however sudden, and across a silence too.
        self._twists = TwistReader(largest_jump=math.inf, fastest=math.inf)
        self._reader, self._doubt = (
            OdometryReader(settings.odometry_topic, 'child', warn, watts=self._twist_watts),
            Doubt(PATIENCE),
        )

    def _twist_watts(self, level: float, climb: float) -> float:
        """Only friction, and a start now and then, rest on the twist; the height is the pose's."""
        s = self.settings
        climb = climb if s.gravity or s.friction else 0.0  # or a ride in a lift is free
        return (s.friction + 1.0 / LONGEST_LEG) * s.mass * (level**2 + climb**2) / 2.0

    def take_motion_as_true(self) -> None:
        self._reader.is_checked = False

    def inputs(self) -> list[Input]:
        return [Input('nav_msgs/msg/Odometry', self.settings.odometry_topic, self.on_odometry)]

    def on_odometry(self, message: Any, time: float) -> bool:
        finite(message.pose.pose.position.z, 'the height')
        twist = self._twists.read(message, time, timeout=math.inf)
        self._reader.look(message, time)
        if not twist:
            return False
        motion = self._reader.motion(self._reader.place, *twist)
        self.first_time = min(self.first_time, time)
        state = BodyState(time, motion.place.position[2], motion.linear, motion.angular)
        self.before, self.latest = self.latest, state
        if self.settings.enabled and (step := self._step()):
            self._chatter.note(step.gained, step.friction)
            if self.before and not self.settings.inertia:
                self._weigh_rotation(step, self.before.angular, state.angular)
        return True

    def _weigh_rotation(self, step: EnergyChange, before: Vector, after: Vector) -> None:
        """Take two rates of turning, and see what they would cost a robot of the usual size."""
        s = self.settings
        inertia = s.mass * (TRACK_OF_ONE_KG * s.mass ** (1 / 3) / 2.0) ** 2
        old, new = (inertia * math.hypot(*rate) ** 2 / 2.0 for rate in (before, after))
        watts = (abs(step.gained) + step.friction) / step.seconds
        self._doubt.add(step.seconds, watts, abs(new - old) / step.seconds + s.friction * new)

    def report_faults(self, has_ended: bool) -> None:
        if self.settings.enabled:
            self._reader.check.report_faults(has_ended, self._chatter.counted)
        if self._doubt.matters(has_ended):
            text = 'its turns take a part of the energy that depends on its inertia'
            fix = 'add the line "inertia: [ixx, iyy, izz]", in kg·m²'
            self.warn(Notice('size_missing', '', text, fix))

    def _step(self) -> EnergyChange | None:
        s, before, latest = self.settings, self.before, self.latest
        if not (before and latest):
            return None
        if before.time < self.first_time + s.ignore_first_duration - 1e-9:
            return None
        inertia = (*s.inertia, *(0.0,) * 6)[:6]
        old, new = (kinetic_energy(s.mass, inertia, m.linear, m.angular) for m in (before, latest))
        gained = new - old + s.mass * s.gravity * (latest.height - before.height)
        seconds = latest.time - before.time
        return EnergyChange(seconds, gained, s.friction * (old + new) / 2.0 * seconds)

    def demand(self) -> float:
        s, step = self.settings, self._step()
        if not step:
            return 0.0
        rate, friction = step.gained / step.seconds, step.friction / step.seconds
        return mechanical_power(rate, s.efficiency, s.regeneration_efficiency) + friction

    def hold(self) -> float:
        return self.settings.input_timeout


class Chatter:
    """Warns once of an energy that zigzags from message to message, as each swing is paid for."""

    def __init__(self, topic: str, warn: Warn) -> None:
        self._topic, self._warn = topic, warn
        self.counted = self._undone = self._last = 0.0
        self._run = self._swings = self._calm = 0
        self._recent = (0.0, 0.0, 0.0)  # the last gains
        self._has_warned = False

    def note(self, gained: float, lost_to_friction: float) -> None:
        """Take the joules of the step from one message to the next."""
        self.counted += abs(gained) + lost_to_friction
        if gained * self._last < 0.0:
            if self._run <= SHORT_RUN:
                if self._calm <= CLOSE or self._is_made_up(gained):
                    self._undone += 2.0 * min(abs(gained), abs(self._last))
                    self._swings += 1
                    self._judge()
                self._calm = 0
            self._run = 0
        self._calm, self._recent = self._calm + 1, (*self._recent[1:], gained)
        self._last, self._run = gained or self._last, self._run + 1

    def _is_made_up(self, gained: float) -> bool:
        """Tell whether the steps around a swing restore the trend, as after a stray message."""
        trend, before, swing = self._recent
        return abs(before + swing + gained - 3.0 * trend) < abs(swing - trend) / 2.0

    def _judge(self) -> None:
        is_much = self._undone > max(TOLERATED * self.counted, LEAST_JOULES)
        if is_much and self._swings >= LEAST_SWINGS and not self._has_warned:
            self._has_warned = True
            text = (
                'the speed or height goes up and down from one message to the next, and each swing '
                'draws power, so the energy is too high'
            )
            fix = (
                'use a topic with one publisher, little noise and steady stamps, such as ground '
                'truth, or a drive_consumer, which smooths noise'
            )
            self._warn(Notice('odometry_zigzags', self._topic, text, fix))

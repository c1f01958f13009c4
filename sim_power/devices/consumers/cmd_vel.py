"""A load in proportion to the commanded speeds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from sim_power.core.inputs import Input
from sim_power.core.messages import TWISTS, speeds
from sim_power.core.params.declaration import UNSET, param
from sim_power.devices.consumers.base import BaseConsumer, ConsumerSettings
from sim_power.devices.consumers.mechanics import speed_power


def rate(component: str, unit: str) -> float:
    return param(
        0.0,
        f'The consumer draws this many watts for each {unit} of {component}, in either direction.',
        unit=f'W per {unit}',
        minimum=0,
        fitted=True,
    )


@dataclass(frozen=True)
class CmdVelSettings(ConsumerSettings):
    cmd_vel_topic: str = param(
        'cmd_vel', 'The consumer reads Twist or TwistStamped commands from this topic.', topic=True
    )
    power_load_rate_x: float = rate('linear.x', 'm/s')
    power_load_rate_y: float = rate('linear.y', 'm/s')
    power_load_rate_z: float = rate('linear.z', 'm/s')
    power_load_rate_roll: float = rate('angular.x', 'rad/s')
    power_load_rate_pitch: float = rate('angular.y', 'rad/s')
    power_load_rate_yaw: float = rate('angular.z', 'rad/s')
    command_duration: float = param(
        UNSET,
        'Each command draws power for this long, or until the next one. At 0 it never times out. '
        "If unset, it holds for the topic's own period, and for at least 0.1 s.",
        unit='s',
        minimum=0,
    )


class CmdVelConsumer(BaseConsumer[CmdVelSettings]):
    kind = 'cmd_vel_consumer'
    settings_type = CmdVelSettings
    depends_on_place = False
    speeds: tuple[float, ...] = (0.0,) * 6

    def inputs(self) -> list[Input]:
        return [Input(TWISTS, self.settings.cmd_vel_topic, self.on_command)]

    def on_command(self, message: Any, time: float) -> None:
        self.speeds = speeds(message)

    def demand(self) -> float:
        s = self.settings
        linear = (s.power_load_rate_x, s.power_load_rate_y, s.power_load_rate_z)
        angular = (s.power_load_rate_roll, s.power_load_rate_pitch, s.power_load_rate_yaw)
        return speed_power(linear + angular, self.speeds)

    def hold(self) -> float:
        return self.settings.command_duration or math.inf

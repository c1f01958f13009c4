"""A flat panel in direct sunlight."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from sim_power.core.geometry import Pose, Vector
from sim_power.core.inputs import Input
from sim_power.core.messages import pose, vector
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET, SettingError, param
from sim_power.devices.sources.base import BaseSource, SourceSettings

VECTORS = ('geometry_msgs/msg/Vector3', 'geometry_msgs/msg/Vector3Stamped')


@dataclass(frozen=True)
class SolarSettings(SourceSettings):
    area: float = param(
        UNSET,
        "The panel has this area. It is required, unless a profile's column says what it gives.",
        unit='m²',
        minimum=0,
        maximum=1e6,
    )
    efficiency: float = param(
        0.2, 'This share of the light on the panel reaches the battery.', above=0, maximum=1
    )
    irradiance: float = param(
        1000.0,
        'The sun gives this much to a surface that faces it. Where no bag and no column says '
        'more, it holds all the time, and must be stated.',
        unit='W/m²',
        minimum=0,
        maximum=1e6,
    )
    sun_direction: tuple[float, ...] = param(
        (0.0, 0.0, 1.0),
        "This points towards the sun, in the odometry's fixed frame, and may have any length. "
        'With a negative z it is night.',
    )
    sun_direction_topic: str = param(
        '',
        'If set, each Vector3 or Vector3Stamped on this topic takes the place of sun_direction.',
        topic=True,
    )
    panel_normal: tuple[float, ...] = param(
        (0.0, 0.0, 1.0), "The panel faces this way, in the robot's own axes."
    )
    odometry_topic: str = param(
        'odom',
        "Odometry on this topic gives the robot's attitude. Until it comes, the robot is level "
        'and faces along x.',
        topic=True,
    )

    @classmethod
    def _parsed(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        if 'power' in values:
            raise SettingError(
                'power', "is not a panel's; give area and efficiency, or write kind: power_source"
            )
        return super()._parsed(values)

    def validate(self) -> None:
        for name in ('sun_direction', 'panel_normal'):
            if len(values := getattr(self, name)) != 3 or not any(values):
                raise SettingError(name, 'is no direction; write x, y and z, like [0.0, 0.0, 1.0]')

    def notices(self) -> list[Notice]:
        if self.sun_direction[2] >= 0.0 or self.sun_direction_topic:
            return []
        text = 'sun_direction points under the horizon, so the panel gives nothing'
        fix = (
            "if it is the direction of Gazebo's light, which points away from the sun, change its "
            'signs'
        )
        return [Notice('sun_under_horizon', '', text, fix)]


class SolarPanel(BaseSource[SolarSettings]):
    kind = 'solar_panel'
    settings_type = SolarSettings
    depends_on_place = False
    attitude = Pose()
    sun: Vector | None = None

    def inputs(self) -> list[Input]:
        s = self.settings
        inputs = [Input('nav_msgs/msg/Odometry', s.odometry_topic, self._on_odometry)]
        if s.sun_direction_topic:
            inputs.append(Input(VECTORS, s.sun_direction_topic, self._on_sun))
        return inputs

    def _on_odometry(self, message: Any, time: float) -> None:
        self.attitude = pose(message.pose.pose.position, message.pose.pose.orientation)

    def _on_sun(self, message: Any, time: float) -> None:
        self.sun = vector(getattr(message, 'vector', message), 'the direction')

    def why_not_steady(self, stated: Container[str], turns: bool) -> str:
        s = self.settings
        if 'irradiance' not in stated:
            return 'its light is unknown; add the line "irradiance: X", with the mean in W/m²'
        if s.sun_direction_topic and 'sun_direction' not in stated:
            return f'its sun follows {s.sun_direction_topic}; state a mean sun_direction'
        if turns and any(s.panel_normal[:2]) and any(s.sun_direction[:2]):
            return 'it is tilted, and the robot turns; state a level panel with its mean irradiance'
        return ''

    def supply(self) -> float:
        s = self.settings
        if math.isnan(s.area):
            fix = 'add the line "area: X", where X is the area of the panel in m²'
            raise SettingError('area', f'is required for a solar_panel; {fix}')
        sun, (x, y, z) = self.sun or s.sun_direction, s.panel_normal
        normal = self.attitude.rotate((x, y, z))
        along = sum(a * b for a, b in zip(sun, normal, strict=True))
        if sun[2] < 0.0 or along <= 0.0:
            return 0.0
        cosine = along / math.hypot(*sun) / math.hypot(*normal)
        return s.area * s.efficiency * s.irradiance * cosine

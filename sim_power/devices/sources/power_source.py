"""A source of stated watts: a generator, a fuel cell or a tether."""

from __future__ import annotations

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from sim_power.core.inputs import Input
from sim_power.core.messages import finite
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET, given, param
from sim_power.devices.sources.base import BaseSource, SourceSettings

NOISE = 0.02  # of the most that a source gave, and a watt more, by which it may read under zero


@dataclass(frozen=True)
class PowerSourceSettings(SourceSettings):
    power: float = param(
        0.0,
        'The source takes in this much power, and delivers it times efficiency.',
        unit='W',
        minimum=0,
        maximum=1e12,
    )
    power_topic: str = param(
        '',
        'If set, each Float64 or Float32 on this topic takes the place of power until the next.',
        topic=True,
    )
    efficiency: float = param(
        1.0, 'This share of its power reaches the battery and the loads.', above=0, maximum=1
    )
    fuel_wh: float = param(
        UNSET,
        'The source stops once it has taken in this much energy. Setting it on a running node '
        'fills the tank. If unset, it never runs out.',
        unit='Wh',
        minimum=0,
    )

    def tank(self) -> tuple[float, float]:
        return given(self.fuel_wh, math.inf), self.efficiency


class PowerSource(BaseSource[PowerSourceSettings]):
    kind = 'power_source'
    settings_type = PowerSourceSettings
    heard, highest = UNSET, 0.0

    def inputs(self) -> list[Input]:
        types, topic = ('std_msgs/msg/Float64', 'std_msgs/msg/Float32'), self.settings.power_topic
        return [Input(types, topic, self._on_power)] if topic else []

    def _on_power(self, message: Any, time: float) -> None:
        watts = finite(message.data, 'the power')
        if watts < -1.0 - NOISE * self.highest:
            text, fix = f'takes {watts:g} W as 0', 'publish what the source gives as positive watts'
            self.warn(Notice('negative_source_power', self.settings.power_topic, text, fix))
        self.heard, self.highest = max(watts, 0.0), max(watts, self.highest)

    def why_not_steady(self, stated: Container[str], turns: bool) -> str:
        return '' if 'power' in stated else 'it has no power; add the line "power: X", in W'

    def supply(self) -> float:
        return given(self.heard, self.settings.power) * self.settings.efficiency

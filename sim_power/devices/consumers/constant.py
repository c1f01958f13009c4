"""A load of stated watts."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.core.params.declaration import param
from sim_power.devices.consumers.base import BaseConsumer, ConsumerSettings


@dataclass(frozen=True)
class ConstantSettings(ConsumerSettings):
    power_load: float = param(
        0.0,
        'The consumer draws this much power. A negative value charges the battery.',
        unit='W',
        minimum=-1e12,
        maximum=1e12,
        fitted=True,
    )
    subscribe_ros_topic: bool = param(
        True, 'If true, Float64 messages on ~/power_load_cmd set power_load.', read_only=True
    )


class ConstantConsumer(BaseConsumer[ConstantSettings]):
    kind = 'constant_consumer'
    settings_type = ConstantSettings

    def commands(self) -> dict[str, str]:
        own = {'~/power_load_cmd': 'power_load'} if self.settings.subscribe_ros_topic else {}
        return super().commands() | own

    def demand(self) -> float:
        return self.settings.power_load

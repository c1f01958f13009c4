"""The power gate's parameters."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.params.declaration import BusSettings, SettingError, param


@dataclass(frozen=True)
class GateSettings(BusSettings):
    input_topic: str = param('cmd_vel_in', 'Twist, TwistStamped or Float64 commands.', topic=True)
    output_topic: str = param('cmd_vel', 'Where they go on to, in the same type.', topic=True)

    def validate(self) -> None:
        if self.input_topic == self.output_topic:
            raise SettingError('output_topic', 'is the same as input_topic; give it another name')

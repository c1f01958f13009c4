"""The power gate, which passes commands on while the battery gives power."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sim_power.inputs import PartInput
from sim_power.messages import TWISTS, finite, speeds
from sim_power.params.declaration import BusSettings, SettingError, param
from sim_power.parts import Part

COMMANDS = (*TWISTS, 'std_msgs/msg/Float64')


@dataclass(frozen=True)
class GateSettings(BusSettings):
    input_topic: str = param(
        'cmd_vel_in',
        'The gate reads Twist, TwistStamped or Float64 commands from this topic.',
        topic=True,
    )
    output_topic: str = param(
        'cmd_vel',
        'The gate republishes the commands on this topic, in the same type, while the battery '
        'supplies power.',
        topic=True,
    )

    def validate(self) -> None:
        if self.input_topic == self.output_topic:
            raise SettingError('output_topic', 'is the same as input_topic; give it another name')


class Gate(Part[GateSettings]):
    forward: Callable[[Any], None]  # sends a command on
    halt: Callable[[float, str], None]  # sends a zero, given a time and a frame
    # The battery latches its word, so what was heard stays true when the clock jumps back.
    powered: bool | None = None
    has_refused = False  # a command came before any battery had spoken
    _frame_id = ''

    @property
    def period(self) -> float:
        return 1.0

    def inputs(self) -> list[PartInput]:
        s, powered = self.settings, self.settings.bus_topic('powered')
        return [
            PartInput('std_msgs/msg/Bool', powered, self._on_powered, latched=True, urgent=True),
            PartInput(COMMANDS, s.input_topic, self._on_input, urgent=True),
        ]

    def _on_powered(self, message: Any, time: float) -> None:
        was_powered, self.powered = self.powered, message.data
        if not self.powered and was_powered is not False:
            self.halt(time, self._frame_id)

    def _on_input(self, message: Any, time: float) -> None:
        if hasattr(message, 'data'):
            finite(message.data, 'it')
        else:
            speeds(message)
        if hasattr(message, 'header'):
            self._frame_id = message.header.frame_id
        if self.powered is None:
            self.has_refused = True
        elif self.powered:
            self.forward(message)

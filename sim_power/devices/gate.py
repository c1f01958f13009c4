"""The power gate, which passes messages on while the battery, or one consumer, has power."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sim_power.core.inputs import PartInput
from sim_power.core.messages import TWISTS, finite, speeds
from sim_power.core.params.declaration import BusSettings, SettingError, param
from sim_power.core.parts import Part

COMMANDS = (*TWISTS, 'std_msgs/msg/Float64')


@dataclass(frozen=True)
class GateSettings(BusSettings):
    input_topic: str = param(
        'cmd_vel_in',
        'The gate reads Twist, TwistStamped or Float64 commands from this topic. '
        'If consumer is set, it reads messages of any type.',
        topic=True,
    )
    output_topic: str = param(
        'cmd_vel',
        'The gate republishes the messages on this topic, in the same type, while there is power.',
        topic=True,
    )
    consumer: str = param(
        '',
        'If set, the gate is open while the consumer with this node name has power, and it passes '
        "messages of any type. The name is absolute, or relative to the gate's namespace. "
        'If empty, the gate follows the battery.',
        topic=True,
    )

    def validate(self) -> None:
        if self.input_topic == self.output_topic:
            raise SettingError('output_topic', 'is the same as input_topic; give it another name')

    @property
    def powered_topic(self) -> str:
        return f'{self.consumer}/powered' if self.consumer else self.bus_topic('powered')


class Gate(Part[GateSettings]):
    forward: Callable[[Any], None]  # sends a message on
    halt: Callable[[float, str], None]  # sends a zero, given a time and a frame
    # The topic is latched, so what was heard stays true when the clock jumps back.
    powered: bool | None = None
    has_refused = False  # a message came before it was known whether there is power
    _frame_id = ''

    @property
    def period(self) -> float:
        return 1.0

    def inputs(self) -> list[PartInput]:
        s, powered = self.settings, self.settings.powered_topic
        return [
            PartInput('std_msgs/msg/Bool', powered, self._on_powered, latched=True, urgent=True),
            PartInput(
                COMMANDS, s.input_topic, self._on_input, urgent=True, any_type=bool(s.consumer)
            ),
        ]

    def _on_powered(self, message: Any, time: float) -> None:
        was_powered, self.powered = self.powered, message.data
        if not self.powered and was_powered is not False:
            self.halt(time, self._frame_id)

    def _on_input(self, message: Any, time: float) -> None:
        if not isinstance(message, bytes):
            self._read_command(message)
        if self.powered is None:
            self.has_refused = True
        elif self.powered:
            self.forward(message)

    def _read_command(self, message: Any) -> None:
        if hasattr(message, 'data'):
            finite(message.data, 'it')
        else:
            speeds(message)
        if hasattr(message, 'header'):
            self._frame_id = message.header.frame_id

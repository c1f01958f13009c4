"""The `power_gate` node."""

from __future__ import annotations

from time import monotonic
from typing import Any

from sim_power.bus.gate import GateSettings
from sim_power.messages import TWISTS, finite, speeds
from sim_power.ros import conversions
from sim_power.ros.runtime.dds import TypeClash
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher

COMMANDS = (*TWISTS, 'std_msgs/msg/Float64')
PATIENCE = 5.0  # s of wall time, as a controller that starts with the battery can beat it


class PowerGateNode(PowerNode[GateSettings]):
    # The battery latches its word, so what was heard stays true when the clock jumps back.
    powered: bool | None = None
    output: Publisher | None = None
    frame_id = ''
    first_refusal: float | None = None

    def wire(self) -> None:
        s = self.settings
        self.battery = self.listen(
            'std_msgs/msg/Bool',
            s.bus_topic('powered'),
            self.on_powered,
            latched=True,
            urgent=True,
            expect='once',
        )
        self.input = self.listen(
            COMMANDS,
            s.input_topic,
            self.on_command,
            urgent=True,
            expect='once',
            on_open=self.open_output,
        )

    @property
    def period(self) -> float:
        return 1.0

    def open_output(self, type_name: str) -> None:
        message_type = conversions.message_class(type_name)
        if self.output and self.output.message_type is message_type:
            return
        if self.output:
            self.output.close()
        self.output, topic = None, self.resolve_topic_name(self.settings.output_topic)
        if topic == self.input.name:
            self.warn(f'input_topic and output_topic are both {topic}; give them different names')
            return
        self.runtime.release(topic, type_name)
        try:
            self.output = Publisher(self, message_type, self.settings.output_topic)
        except TypeClash:
            self.warn(f'cannot pass {type_name} on, as {topic} has another type; publish that one')

    def on_powered(self, message: Any, time: float) -> None:
        was_powered, self.powered = self.powered, message.data
        if self.output and not self.powered and was_powered is not False:
            zero = self.output.message_type()
            if hasattr(zero, 'header'):
                zero.header = conversions.header(time, self.frame_id)
            self.output.send(zero)

    def on_command(self, message: Any, time: float) -> None:
        if hasattr(message, 'data'):
            finite(message.data, 'it')
        else:
            speeds(message)
        if hasattr(message, 'header'):
            self.frame_id = message.header.frame_id
        if self.powered is None:
            self.first_refusal = self.first_refusal or monotonic()
        elif self.powered and self.output:
            self.output.send(message)

    def survey(self) -> None:
        is_overdue = self.first_refusal and monotonic() > self.first_refusal + PATIENCE
        if self.powered is None and is_overdue:
            self.warn(
                f'closed, as no battery has spoken on {self.battery.name}; '
                'start the battery, or check power_bus'
            )

"""The `power_gate` node."""

from __future__ import annotations

from time import monotonic
from typing import Any

from sim_power.bus.gate import Gate
from sim_power.ros import conversions
from sim_power.ros.runtime.dds import TypeClash
from sim_power.ros.runtime.message_types import message_class
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher

PATIENCE = 5.0  # s of wall time, as a controller that starts with the battery can beat it


class PowerGateNode(PowerNode[Gate]):
    output: Publisher | None = None  # of the type that the input turns out to have
    first_refusal: float | None = None

    def wire(self) -> None:
        self.battery, self.input = self.inputs
        self.input.on_open = self.open_output
        self.part.forward, self.part.halt = self.forward, self.halt

    def open_output(self, type_name: str) -> None:
        message_type = message_class(type_name)
        if self.output and self.output.message_type is message_type:
            return
        if self.output:
            self.output.close()
        self.output, topic = None, self.resolve(self.part.settings.output_topic)
        if topic == self.input.name:
            self.warn(f'input_topic and output_topic are both {topic}; give them different names')
            return
        self.process.topics.release(topic, type_name)
        try:
            self.output = Publisher(
                self, message_type, self.part.settings.output_topic, essential=True
            )
        except TypeClash:
            self.warn(f'cannot pass {type_name} on, as {topic} has another type; publish that one')

    def forward(self, message: Any) -> None:
        if self.output:
            self.output.send(message)

    def halt(self, time: float, frame_id: str) -> None:
        if self.output:
            zero = self.output.message_type()
            if hasattr(zero, 'header'):
                zero.header = conversions.header(time, frame_id)
            self.output.send(zero)

    def check_graph(self) -> None:
        if self.part.powered is not None or not self.part.has_refused:
            return
        self.first_refusal = self.first_refusal or monotonic()
        if monotonic() > self.first_refusal + PATIENCE:
            self.warn(
                f'closed, as no battery has spoken on {self.battery.name}; '
                'start the battery, or check power_bus'
            )

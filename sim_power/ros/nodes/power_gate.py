"""The `power_gate` node."""

from __future__ import annotations

from collections.abc import Iterator
from time import monotonic
from typing import Any

from sim_power.core.notices import Notice
from sim_power.core.silence import Wait
from sim_power.devices.gate import Gate
from sim_power.ros import conversions
from sim_power.ros.runtime.dds import TypeClash
from sim_power.ros.runtime.message_types import message_class
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import DEPTH, Publisher

PATIENCE = 5.0  # s of wall time, as a controller that starts with the battery can beat it


class PowerGateNode(PowerNode[Gate]):
    output: Publisher | None = None  # of the type that the input turns out to have
    waiting_since: float | None = None
    has_told_of_silence = False

    def wire(self) -> None:
        self.powered, self.input = self.inputs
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
            text = f'input_topic and output_topic are both {topic}'
            self.warn(Notice('gate_feeds_itself', '', text, 'give them different names'))
            return
        self.process.topics.release(topic, type_name)
        depth = self.input.depth if self.input.is_serialized else DEPTH
        try:
            self.output = Publisher(
                self, message_type, self.part.settings.output_topic, essential=True, depth=depth
            )
        except TypeClash:
            text = f'cannot pass {type_name} on to it, as it has another type'
            self.warn(Notice('type_clash', topic, text, 'publish that one'))

    def forward(self, message: Any) -> None:
        if self.output:
            self.output.send(message)

    def halt(self, time: float, frame_id: str) -> None:
        if self.output and not self.input.is_serialized:
            zero = self.output.message_type()
            if hasattr(zero, 'header'):
                zero.header = conversions.header(time, frame_id)
            self.output.send(zero)

    def check_graph(self) -> None:
        for notice, is_overdue in self.input.waits() if self.has_begun else ():
            if is_overdue and not self.has_told_of_silence:
                self.has_told_of_silence = True
                self.warn(Notice('gate_has_no_input', notice.subject, notice.text, notice.fix))

    def awaited(self) -> Iterator[Wait]:
        consumer = self.part.settings.consumer
        # A consumer speaks once the clock runs, so a wrong name need not wait for a message.
        is_expected = self.part.has_refused or (consumer and self.has_begun)
        if self.part.powered is not None or not is_expected:
            return
        self.waiting_since = self.waiting_since or monotonic()
        if monotonic() <= self.waiting_since + PATIENCE:
            return
        speaker, fix = 'battery', 'start the battery, or check power_bus'
        if consumer:
            speaker = 'consumer'
            fix = f"start {consumer}, or set consumer to the name of a consumer's node"
        text = f'closed, as no {speaker} has spoken on {self.powered.name}'
        yield Wait(Notice('gate_hears_nothing', '', text, fix))

"""Any consumer as a part."""

from __future__ import annotations

from functools import partial
from typing import Any

from sim_power.consumers.base import Consumer, ConsumerSettings
from sim_power.consumers.metered import LookBack, MeteredConsumer
from sim_power.inputs import PartInput
from sim_power.parts import Host, Part


class ConsumerPart(Part[ConsumerSettings]):
    def __init__(
        self, consumer_type: type[Consumer[Any]], settings: ConsumerSettings, host: Host
    ) -> None:
        super().__init__(settings, host)
        self._consumer_type = consumer_type
        self.on_look_back: LookBack | None = None
        self.begin(0.0)  # only an instance can tell its inputs
        self._inputs = self._declare_inputs()

    def _declare_inputs(self) -> list[PartInput]:
        commands = self.metered.consumer.commands()
        inputs = [
            PartInput(
                source.types,
                source.topic,
                partial(self._on_input, index),
                source.required,
                # A stream with a timeout should never stop, whereas commands come and go.
                steady=hasattr(self.settings, 'input_timeout'),
                # A user's consumer gets whole messages.
                common_fields=self._consumer_type.__module__.startswith(f'{__package__}.'),
            )
            for index, source in enumerate(self.metered.inputs)
        ]
        return inputs + [self.command(topic, name) for topic, name in commands.items()]

    def inputs(self) -> list[PartInput]:
        return self._inputs

    def begin(self, time: float) -> None:
        self.metered = MeteredConsumer(
            self._consumer_type, self.settings, time, self.host.warn, self.on_look_back
        )

    def reconfigure(self, time: float) -> None:
        self.metered.configure(self.settings, time)

    def _on_input(self, index: int, message: Any, time: float) -> None:
        self.metered.feed(index, message, time)

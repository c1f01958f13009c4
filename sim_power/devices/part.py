"""Any consumer or source as a part."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from sim_power.core.errors import InputError
from sim_power.core.inputs import Input, PartInput
from sim_power.core.parts import Host, Part
from sim_power.devices.device import Device, DeviceSettings
from sim_power.devices.gaps import TIMEOUTS, Gaps
from sim_power.devices.metered import LookBack, MeteredConsumer, reporting


class ConsumerPart(Part[DeviceSettings]):
    def __init__(
        self, consumer_type: type[Device[Any]], settings: DeviceSettings, host: Host
    ) -> None:
        super().__init__(settings, host)
        self._consumer_type = consumer_type
        self.on_look_back: LookBack | None = None
        self.is_fed = False  # whether a message has had a say in its load
        self.metered = self._make(0.0)  # only an instance can tell its inputs
        with reporting(consumer_type):
            self._inputs = self._declare_inputs()

    def _declare_inputs(self) -> list[PartInput]:
        commands = self.metered.consumer.commands()
        inputs = [self._wired(index, source) for index, source in enumerate(self.metered.inputs)]
        return inputs + [self.command(topic, name) for topic, name in commands.items()]

    def _wired(self, index: int, source: Input) -> PartInput:
        handler = partial(self._on_input, index)
        if isinstance(source, PartInput):
            return replace(source, handler=handler)
        return PartInput(
            source.types,
            source.topic,
            handler,
            source.required,
            # A stream with a timeout should never stop, whereas commands come and go.
            steady=hasattr(self.settings, 'input_timeout'),
            on_delay=None if index else self._on_delay,
            # A user's consumer gets whole messages.
            common_fields=self._consumer_type.__module__.startswith('sim_power.'),
        )

    def inputs(self) -> list[PartInput]:
        return self._inputs

    def begin(self, time: float) -> None:
        try:
            self.metered = self._make(time)
        except InputError as error:
            self.host.warn(f'goes on from its last state, as it could not start afresh: {error}')
            self.metered.restart(time)
        timeout = next((name for name in TIMEOUTS if hasattr(self.settings, name)), None)
        if timeout and self.metered.inputs and not self._consumer_type.looks_back:
            topic = self.host.resolve(self.metered.inputs[0].topic)
            self.metered.gaps = Gaps(topic, timeout, self.host.warn)

    def vet(self, settings: DeviceSettings) -> None:
        self.metered.vet(settings)

    def reconfigure(self, time: float) -> None:
        self.metered.configure(self.settings, time)

    def _make(self, time: float) -> MeteredConsumer:
        return MeteredConsumer(
            self._consumer_type, self.settings, time, self.host.warn, self.on_look_back
        )

    def _on_delay(self, time: float, delay: float) -> None:
        self.metered.note_delay(time, delay)

    def _on_input(self, index: int, message: Any, time: float) -> None:
        if self.metered.feed(index, message, time) and self.settings.enabled:
            self.is_fed |= index == 0 or not self.metered.inputs[0].required

    def _on_command(self, name: str, message: Any, time: float) -> None:
        super()._on_command(name, message, time)
        self.is_fed |= name != 'enabled' and self.settings.enabled

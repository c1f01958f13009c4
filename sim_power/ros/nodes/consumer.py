"""The node that runs any consumer."""

from __future__ import annotations

import secrets
from functools import partial
from typing import Any

from std_msgs.msg import Float64, Float64MultiArray

from sim_power.consumers.base import ConsumerSettings
from sim_power.consumers.metered import MeteredConsumer
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.system.kinds import KINDS


class ConsumerNode(PowerNode[ConsumerSettings]):
    def wire(self) -> None:
        self.loads = Publisher(
            self, Float64MultiArray, self.settings.bus_topic('loads'), direct=True
        )
        self.power_load = Publisher(self, Float64, '~/power_load')
        self._layout = conversions.reading_layout(self.config.full_name)
        self.begin(0.0)
        # A stream with a timeout should never stop, whereas commands come and go.
        expect = 'always' if hasattr(self.settings, 'input_timeout') else 'once'
        is_ours = self.config.kind in KINDS.values()  # a user's consumer gets whole messages
        for index, source in enumerate(self.metered.inputs):
            handler = partial(self.on_input, index)
            options = {'expect': expect if source.required else '', 'lean': is_ours}
            self.listen(source.type_names, source.topic, handler, **options)
        for topic, name in self.metered.consumer.commands().items():
            self.listen_for_parameter(topic, name)

    def begin(self, time: float) -> None:
        assert self.config.kind.consumer
        self.metered = MeteredConsumer(self.config.kind.consumer, self.settings, time, self.warn)
        self._meter_id = float(secrets.randbits(48))

    def reconfigure(self, time: float) -> None:
        self.metered.configure(self.settings, time)

    def on_input(self, index: int, message: Any, time: float) -> None:
        self.metered.feed(index, message, time)

    def update(self, now: float) -> None:
        metered = self.metered
        watts = float(metered.watts(now))
        numbers = (now, watts, metered.joules(now), self._meter_id, metered.meter.started)
        self.loads.send(conversions.reading_message(self._layout, *numbers))
        if self.settings.publish_ros_topic:
            self.power_load.send_data(watts)

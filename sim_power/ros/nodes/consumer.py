"""The nodes that run any consumer, and any source."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from functools import cached_property, partial

from std_msgs.msg import Bool, Float64, Float64MultiArray

from sim_power.core.params.declaration import Settings
from sim_power.devices.consumers.base import ConsumerSettings
from sim_power.devices.meter import Reading
from sim_power.devices.part import ConsumerPart
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.system.feed import Feed, Position, RemoteFeed
from sim_power.system.logbook import MissingInput

ALWAYS_ON = Position(True, None)


class DeviceNode(PowerNode[ConsumerPart]):
    """It reports its power as if it were switched on, and the battery decides whether it is."""

    def wire(self) -> None:
        loads = self.part.settings.bus_topic('loads')
        self.loads = Publisher(self, Float64MultiArray, loads, direct=True)
        self.terms = self.part.settings.switch_rule()
        self._refills = 0

    @cached_property
    def feed(self) -> Feed:
        """Read only once all the nodes of the process are there."""
        s = self.part.settings
        powered = self.resolve(s.bus_topic('powered'))
        local: Feed | None = self.process.shared.get((Feed, powered))
        remote = partial(RemoteFeed, s.bus_topic('powered'), s.bus_topic('switches'))
        return local or self.shared((RemoteFeed, powered), remote)

    @property
    def position(self) -> Position | None:
        """How the battery has switched it, if that is known yet."""
        return self.feed.positions.get(self.full_name) if self.terms else ALWAYS_ON

    def begin(self, time: float) -> None:
        super().begin(time)
        self._meter_id = float(secrets.randbits(48))

    def adopt(self, settings: Settings, names: Iterable[str], time: float) -> None:
        names = list(names)
        super().adopt(settings, names, time)
        self._refills += 'fuel_wh' in names
        terms = self.part.settings.switch_rule()
        self.terms = terms and terms._replace(refills=self._refills)

    def lacks(self) -> list[MissingInput]:
        if not self.part.settings.enabled:
            return []
        lacking = (each for each in self.inputs if each.is_lacking)
        return [MissingInput(self.full_name, each.name, each.has_come) for each in lacking]

    def report(self, now: float) -> float:
        """Send a reading, and return its watts."""
        metered = self.part.metered
        watts, joules = float(metered.watts(now)), metered.joules(now)
        started = metered.meter.started
        reading = Reading(self.full_name, now, watts, joules, self._meter_id, started, self.terms)
        self.loads.send_stand_in(reading, conversions.reading_message)
        return watts


class ConsumerNode(DeviceNode):
    def wire(self) -> None:
        super().wire()
        self.power_load = Publisher(self, Float64, '~/power_load')
        self.powered: Publisher | None = None
        self._was_powered: bool | None = None
        topic = self.resolve('~/powered')
        # A consumer that has the name of its bus must not speak for the battery.
        if topic != self.resolve(self.part.settings.bus_topic('powered')):
            self.powered = Publisher(self, Bool, '~/powered', latched=True)
        elif self.terms:
            self.warn(
                f"{topic} is the battery's, so it does not tell when this consumer is shed; "
                'give the consumer another name than its power_bus'
            )

    def publish(self, now: float) -> None:
        s, watts, position = self.part.settings, self.report(now), self.position
        assert isinstance(s, ConsumerSettings)
        if s.publish_ros_topic:
            self.power_load.send_data(0.0 if position and not position.is_on else watts)
        powered = s.enabled and self.feed.is_powered and position and position.is_on
        if self.powered and powered is not None and powered != self._was_powered:
            self._was_powered = powered
            self.powered.send_data(powered)


class SourceNode(DeviceNode):
    def wire(self) -> None:
        super().wire()
        self.output = Publisher(self, Float64, '~/output_power')
        self.fuel = Publisher(self, Float64, '~/fuel_wh')

    def publish(self, now: float) -> None:
        watts = self.report(now)
        if position := self.position:
            self.output.send_data(0.0 - watts if position.is_on else 0.0)
            if position.fuel_wh is not None:
                self.fuel.send_data(position.fuel_wh)

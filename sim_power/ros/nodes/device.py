"""The nodes that run any consumer, and any source."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial

from std_msgs.msg import Bool, Float64, Float64MultiArray

from sim_power.core.notices import Notice
from sim_power.core.silence import Wait
from sim_power.core.timing import SECOND
from sim_power.devices.consumers.base import ConsumerSettings
from sim_power.devices.part import DevicePart
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher
from sim_power.system.feed import Feed, Position, RemoteFeed
from sim_power.system.part import SystemPart

ALWAYS_ON = Position(True, None)
BATTERY_PATIENCE = 5 * SECOND  # of wall time


class DeviceNode(PowerNode[DevicePart]):
    battery: PowerNode[SystemPart] | None = None  # that of its bus, if it is in this process

    def wire(self) -> None:
        loads = self.part.settings.bus_topic('loads')
        self.loads = Publisher(self, Float64MultiArray, loads, direct=True)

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
        return self.feed.positions.get(self.full_name) if self.part.rule else ALWAYS_ON

    def begin(self, time: float) -> None:
        super().begin(time)
        self._began = self.wall
        if self.battery:
            self.battery.part.detach(self.full_name)

    def awaited(self) -> Iterator[Wait]:
        yield from super().awaited()
        is_alone = self.battery is None and self.wall - self._began > BATTERY_PATIENCE
        is_alone = is_alone and self.part.settings.enabled and not self.loads.is_wanted
        self.scope = self.namespace if is_alone else str(self.config.bus)
        if is_alone:  # so the batteries of its namespace are told
            text = f'no battery is on the bus {self.config.bus}, so it is not counted'
            yield Wait(Notice('no_battery', '', text, 'start the battery, or check power_bus'))

    def report(self, now: float) -> float:
        """Have its meter read by a battery on its clock, or send a reading. Return its watts."""
        name, battery = self.full_name, self.battery
        if is_local := battery and battery.clock is self.clock:
            if name not in battery.part.devices:
                battery.part.attach(name, self.part)
            if self.part.has_news:
                battery.part.read(name, now)
        if not is_local or self.loads.has_listeners(2):
            self.loads.send_stand_in(self.part.reading(name, now), conversions.reading_message)
        return float(self.part.metered.watts(now))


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
        elif self.part.rule:
            text = f"{topic} is the battery's, so it does not tell when this consumer is shed"
            fix = 'give the consumer another name than its power_bus'
            self.warn(Notice('named_like_bus', topic, text, fix))

    def publish(self, now: float) -> None:
        s, watts, position = self.part.settings, self.report(now), self.position
        assert isinstance(s, ConsumerSettings)
        if position and not position.is_on:  # a gate may stop its stream while it is shed
            self.part.listens_from = max(self.part.listens_from, now)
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

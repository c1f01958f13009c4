"""The `battery` node."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float32, Float64, String
from std_srvs.srv import Trigger

from sim_power.core.notices import Notice, Notices
from sim_power.core.silence import Wait
from sim_power.core.timing import SECOND
from sim_power.ros import conversions, markers
from sim_power.ros.diagnostics import diagnostics
from sim_power.ros.nodes.device import DeviceNode
from sim_power.ros.nodes.dock_detector import DockDetectorNode
from sim_power.ros.runtime.node import HEARTBEAT, PowerNode
from sim_power.ros.runtime.publisher import DEPTH, FLEET_DEPTH, Publisher, common_publisher
from sim_power.system import feed, logbook
from sim_power.system.part import SystemPart
from sim_power.system.summary import extrapolations

RIVAL_CHECK_PERIOD = 3 * SECOND

Neighbour = TypeVar('Neighbour')


class BatteryNode(PowerNode[SystemPart]):
    goes_last = True  # so that it counts what the others reported in the same pass

    def wire(self) -> None:
        s = self.part.settings
        self.state = Publisher(self, BatteryState, s.state_topic, essential=True)
        self.energy = Publisher(self, Float64, 'charge_level_wh')
        self.discharge_power = Publisher(self, Float64, '~/discharge_power')
        self.charge_power = Publisher(self, Float64, '~/charge_power')
        self.time_remaining = Publisher(self, Float64, '~/time_remaining')
        self.level = Publisher(self, String, '~/level')
        self.powered = Publisher(self, Bool, s.bus_topic('powered'), latched=True, essential=True)
        self.charge_voltage = Publisher(self, Float32, s.bus_topic('charge_voltage'))
        self.diagnostics = common_publisher(self, DiagnosticArray, '/diagnostics')
        self.markers = markers.MarkerOutput(self)
        self.entries = self._logbook_publisher()
        self.ros.offer(Trigger, '~/reset', self.on_reset)
        self.part.estimates_time, self._rivals_checked, self._has_rival = True, 0, False
        self.process.board.add_battery(self)
        self.pack_topics: dict[str, str] = {}  # of a bank, by name
        self.feed = self.process.shared[feed.Feed, self.powered.name] = feed.Feed()

    @cached_property
    def switches(self) -> Publisher:
        """Made once there is something to switch."""
        topic = self.part.settings.bus_topic('switches')
        return Publisher(self, String, topic, latched=True, essential=True)

    def _logbook_publisher(self) -> Publisher:
        """Return its ROS node's one. In a minimal graph it waits for a subscriber."""
        shared, key = self.process.shared, (self.ros, logbook.TOPIC)
        if key not in shared:
            depth = FLEET_DEPTH if self.ros.is_minimal else DEPTH
            shared[key] = Publisher(self, String, logbook.TOPIC, depth=depth)
        publisher: Publisher = shared[key]
        return publisher

    def begin(self, time: float) -> None:
        super().begin(time)
        self.process.board.forget(self)
        self._was_powered: bool | None = None
        self._diagnosed = -math.inf
        self._extrapolated, self._logged = Notices(), 0
        self._logbook: logbook.Logbook | None = None
        self.part.detectors = [node.part for node in self._detectors]
        self.part.bus.may_be_docked(bool(self._detectors))
        for node in self._devices:
            node.battery = self

    def on_reset(self, request: Any, response: Any) -> Any:
        with self.process.lock:
            self.catch_up()
            if self.has_begun:
                self.part.reset(self.clock.now)
                self.process.board.reset(self)
        response.success, response.message = True, 'the battery is back in its initial state'
        return response

    def update(self, now: float) -> bool:
        time = self.part.horizon(now)
        if not time <= self.part.bus.time < now:
            super().update(time)
        return time == now

    def publish(self, now: float) -> None:
        self._publish_power()
        if self.part.settings.reporting:
            self._report()

    def check_graph(self) -> None:
        for notice in extrapolations(self.part.bus) if self.has_begun else ():
            if self._extrapolated.add_once(notice):
                self.warn(notice)
        # However slow its updates are, a monitor must be able to tell that it is alive.
        is_quiet = self.has_begun and self.wall - self._logged > 2 * HEARTBEAT
        if is_quiet and self.part.settings.reporting:
            self._log()
        if self.process.wall_clock.polled - self._rivals_checked > RIVAL_CHECK_PERIOD:
            self._rivals_checked = self.process.wall_clock.polled
            self._has_rival = self.ros.count_publishers(self.powered.name) > 1

    def awaited(self) -> Iterator[Wait]:
        yield from super().awaited()
        yield from map(Wait, self.part.silent_devices())
        if self._has_rival:
            text = f'a second battery is on the bus {self.config.bus}, and both are drained'
            fix = 'stop one, or give it its own power_bus and state_topic'
            yield Wait(Notice('second_battery', '', text, fix))

    def _neighbours(self, kind: type[Neighbour], bus_topic: str) -> list[Neighbour]:
        """Return the nodes of a kind in this process that publish on a topic of its bus."""
        topic = self.resolve(self.part.settings.bus_topic(bus_topic))
        nodes = (publisher.node for publisher in self.process.topics.direct_publishers(topic))
        return [node for node in nodes if isinstance(node, kind)]

    @cached_property
    def _detectors(self) -> list[DockDetectorNode]:
        return self._neighbours(DockDetectorNode, 'charger_present')

    @cached_property
    def _devices(self) -> list[DeviceNode]:
        return self._neighbours(DeviceNode, 'loads')

    def logbook_entry(self) -> logbook.LogbookEntry:
        """The logbook begins with the first, so it costs nothing until someone watches."""
        if self._logbook is None:
            identity = logbook.Identity(
                topic=self.state.name,
                node=self.full_name,
                fleet_node=self.ros.get_fully_qualified_name() if self.ros.is_minimal else '',
                charger_topic=self.resolve(self.part.settings.bus_topic('charger_present')),
                pack_topics=self.pack_topics,
                sim_time=self.clock is self.process.sim_clock,
            )
            self._logbook = logbook.Logbook(self.part, identity)
        self.check_waits()
        return self._logbook.entry(self.process.board.faults_of(self))

    def _log(self) -> None:
        self._logged = self.wall
        if self.entries.is_wanted:
            self.entries.send(String(data=self.logbook_entry().encode()))

    def _publish_power(self) -> None:
        battery = self.part.bus.battery
        powered = battery.cutoff is None
        if powered != self._was_powered:
            if not powered:
                self.logger.warning(f'cut off at {battery.percentage:.1%}: {battery.cutoff}')
            elif self._was_powered is not None:
                self.logger.info(f'power is back at {battery.percentage:.1%}')
            self._was_powered = self.feed.is_powered = powered
            self.powered.send_data(powered)
        if (switches := self.part.bus.switches) or self.feed.positions:
            positions = {name: feed.Position.of(switch) for name, switch in switches.items()}
            if positions != self.feed.positions:
                self.feed.positions = positions
                self.switches.send_data(feed.encode(positions))
        self.charge_voltage.send_data(float(battery.charger_voltage) if battery.docked else 0.0)

    def _report(self) -> None:
        s, bus, battery = self.part.settings, self.part.bus, self.part.bus.battery
        percentage = self.part.gauge()
        if self.state.is_wanted:
            self.state.post(conversions.battery_state(battery, s, percentage, bus.time))
        if self.energy.is_wanted:
            self.energy.send_data(float(battery.energy_wh))
        if self.time_remaining.is_wanted:
            self.time_remaining.send_data(self.part.time_remaining.seconds)
        watts = battery.voltage * battery.current
        self.discharge_power.send_data(-watts if watts < 0.0 else 0.0)
        self.charge_power.send_data(watts if watts > 0.0 else 0.0)
        if self.level.is_wanted:
            self.level.send_data(battery.level(percentage))
        if self.markers.is_due:
            self.markers.send(markers.charge_bar(self.part, percentage))
        self._log()
        is_due = self.clock.is_paused or bus.time >= self._diagnosed + 1.0
        if is_due and self.diagnostics.is_wanted:
            self._diagnosed = math.floor(bus.time)
            wiring = {'state topic': self.state.name, 'bus': str(self.config.bus)}
            if self.ros.is_minimal and (status := self.part.dock_status) is not None:
                wiring['dock status'] = status
            faults = [each.notice for each in self.process.board.faults_of(self) if each.is_overdue]
            self.diagnostics.send(
                diagnostics(self.part, wiring, self.pack_topics, percentage, faults)
            )

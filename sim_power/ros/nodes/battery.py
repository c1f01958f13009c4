"""The `battery` node."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float32, Float64, String
from std_srvs.srv import Trigger

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.battery.settings import BatterySettings, battery_spec, make_battery
from sim_power.bus.bus import Bus
from sim_power.messages import BadMessage, finite
from sim_power.noise import draws_at
from sim_power.ros import conversions
from sim_power.ros.runtime.node import PowerNode
from sim_power.ros.runtime.publisher import Publisher

# In a fast simulation a timeout can pass while a message is on its way. So the books wait for
# whoever spoke within this many nanoseconds of wall time.
PATIENCE = 1_000_000_000
RIVAL_CHECK_PERIOD = 3_000_000_000


class BatteryNode(PowerNode[BatterySettings]):
    def wire(self) -> None:
        s = self.settings
        self.state = Publisher(self, BatteryState, s.state_topic)
        self.energy = Publisher(self, Float64, 'charge_level_wh')
        self.discharge_power = Publisher(self, Float64, '~/discharge_power')
        self.charge_power = Publisher(self, Float64, '~/charge_power')
        self.time_remaining = Publisher(self, Float64, '~/time_remaining')
        self.level = Publisher(self, String, '~/level')
        self.powered = Publisher(self, Bool, s.bus_topic('powered'), latched=True)
        self.charge_voltage = Publisher(self, Float32, s.bus_topic('charge_voltage'))
        self.diagnostics = Publisher(self, DiagnosticArray, '/diagnostics')
        self.listen(
            'std_msgs/msg/Float64MultiArray',
            s.bus_topic('loads'),
            self.on_reading,
            stamp=conversions.reading_stamp,
        )
        self.charger = self.listen(
            'std_msgs/msg/Bool', s.bus_topic('charger_present'), self.on_charger
        )
        self.listen_for_parameter('~/allow_charging', 'allow_charging')
        for topic in s.load_topics:
            on_load = partial(self.on_load, self.resolve_topic_name(topic))
            self.listen('std_msgs/msg/Float64', topic, on_load, expect='once')
        if topic := s.ambient_temperature_topic:
            self.listen('sensor_msgs/msg/Temperature', topic, self.on_ambient, expect='once')
        self.create_service(Trigger, '~/reset', self.on_reset)
        self._rivals_checked = 0

    def begin(self, time: float) -> None:
        self.bus = Bus(make_battery(self.settings), time)
        self._heard: dict[str, int] = {}  # wall time of each live consumer's last reading
        self._was_powered: bool | None = None
        self._diagnosed = -math.inf
        self.reconfigure(time)

    def reconfigure(self, time: float) -> None:
        s, bus = self.settings, self.bus
        spec, percentage = battery_spec(s), s.set_percentage
        bus.schedule(time, lambda: bus.battery.configure(spec))
        if percentage >= 0.0:
            bus.schedule(time, lambda: bus.battery.set_percentage(percentage))
            self.write({'set_percentage': -1.0}, time)
        bus.ledger.timeout, bus.charger_timeout = s.consumer_timeout, s.charger_timeout
        bus.window = s.time_remaining_window

    def on_reading(self, message: Any, time: float) -> None:
        reading = conversions.to_reading(message)
        if reading.stamp != time:  # it runs on another clock
            reading = reading._replace(stamp=time, started=None)
        self.bus.ledger.record(reading)
        self._heard[reading.name] = self.timeline.polled

    def on_charger(self, message: Any, time: float) -> None:
        self.bus.hear_charger(message.data, time)

    def on_load(self, name: str, message: Any, time: float) -> None:
        self.bus.schedule(time, partial(self.bus.ledger.hold, name, finite(message.data, 'it')))

    def on_ambient(self, message: Any, time: float) -> None:
        celsius = message.temperature
        if not COLDEST <= celsius <= HOTTEST:
            raise BadMessage(f'{celsius:g} is no ambient temperature; publish it in °C')
        self.bus.schedule(time, lambda: setattr(self.bus.battery, 'ambient', celsius))

    def on_reset(self, request: Any, response: Any) -> Any:
        with self.runtime.lock:
            self.runtime.catch_up(self)
            if self.has_begun:
                bus, battery = self.bus, make_battery(self.settings)
                bus.schedule(self.timeline.now, partial(bus.restart, battery))
        response.success, response.message = True, 'the battery is back in its initial state'
        return response

    def update(self, now: float) -> bool:
        bus, time = self.bus, self._horizon(now)
        if time <= bus.time < now:
            return False
        if time > bus.charger_deadline:
            self.warn(
                f'{self.charger.name} fell silent while docked, so charging stopped; '
                'check that the dock detector is running'
            )
        bus.advance(time)
        self._check_consumers()
        self._publish_power()
        if self.settings.reporting:
            self._report()
        return time == now

    def survey(self) -> None:
        if self.runtime.wall.polled - self._rivals_checked > RIVAL_CHECK_PERIOD:
            self._rivals_checked = self.runtime.wall.polled
            if self.count_publishers(self.powered.name) > 1:
                self.get_logger().error(
                    f'a second battery is on the bus {self.config.bus}, and both are drained; '
                    'stop one, or give it its own power_bus and state_topic',
                    throttle_duration_sec=30.0,
                )

    def _horizon(self, now: float) -> float:
        """Return how far the books can go without timing out someone who is only late."""
        recently = self.timeline.polled - PATIENCE
        if self.charger.heard_wall > recently:
            now = min(now, self.bus.charger_deadline)
        for name, wall in self._heard.items():
            if wall > recently:
                now = min(now, self.bus.ledger.covered_until(name))
        return now

    def _check_consumers(self) -> None:
        ledger = self.bus.ledger
        for name in [name for name in self._heard if ledger.covered_until(name) < ledger.time]:
            del self._heard[name]
            self.warn(
                f'the consumer {name} fell silent for {ledger.timeout:g} s and stopped drawing; '
                'check that it is running, or raise consumer_timeout'
            )
        while ledger.shared_names:
            self.warn(
                f'two consumers share the name {ledger.shared_names.pop()}, and both are billed; '
                'give each its own node name'
            )

    def _publish_power(self) -> None:
        battery = self.bus.battery
        powered = battery.cutoff is None
        if powered != self._was_powered:
            if not powered:
                self.get_logger().warning(f'cut off at {battery.percentage:.1%}: {battery.cutoff}')
            elif self._was_powered is not None:
                self.get_logger().info(f'power is back at {battery.percentage:.1%}')
            self._was_powered = powered
            self.powered.send_data(powered)
        self.charge_voltage.send_data(float(battery.charger_voltage) if battery.docked else 0.0)

    def _report(self) -> None:
        s, bus, battery = self.settings, self.bus, self.bus.battery
        percentage = self._gauge()
        if self.state.is_wanted:
            self.state.send(conversions.battery_state(battery, s, percentage, bus.time))
        if self.energy.is_wanted:
            self.energy.send_data(float(battery.energy_wh))
        if self.time_remaining.is_wanted:
            self.time_remaining.send_data(battery.time_remaining(bus.recent_watts))
        watts = battery.voltage * battery.current
        self.discharge_power.send_data(max(0.0, -watts))
        self.charge_power.send_data(max(0.0, watts))
        self.level.send_data(battery.level(percentage))
        is_due = self.timeline.is_paused or bus.time >= self._diagnosed + 1.0
        if is_due and self.diagnostics.is_wanted:
            self._diagnosed = math.floor(bus.time)
            name, serial = self.config.full_name, s.serial_number
            wiring = {'state topic': self.state.name, 'bus': str(self.config.bus)}
            self.diagnostics.send(conversions.diagnostics(name, serial, wiring, bus, percentage))

    def _gauge(self) -> float:
        s = self.settings
        shown = self.bus.battery.percentage + s.gauge_bias
        if s.gauge_noise:
            draws = draws_at(s.fault_seed, self.config.full_name, self.bus.time, self.period)
            shown += draws.gauss(0.0, s.gauge_noise)
        return min(max(shown, 0.0), 1.0)

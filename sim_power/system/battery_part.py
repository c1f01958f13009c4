"""The battery as a part: what its topics do to its bus, and how far that may advance."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial
from typing import Any, TypeVar

from sim_power.battery.cell import COLDEST, HOTTEST
from sim_power.battery.gauge import gauge
from sim_power.battery.settings import battery_spec, make_battery, mode_of
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.inputs import PartInput
from sim_power.core.messages import BadMessage, finite
from sim_power.core.parts import Part
from sim_power.core.timing import SECOND
from sim_power.devices.readings import READING, reading_stamp, to_reading
from sim_power.system.bus import Bus
from sim_power.system.switchboard import Switch

PATIENCE = SECOND  # of wall time, for a consumer or a charger that may only be late


S = TypeVar('S', bound=StoreSettings)


class BatteryPart(Part[S]):
    def inputs(self) -> list[PartInput]:
        s = self.settings
        loads, charger = s.bus_topic('loads'), s.bus_topic('charger_present')
        inputs = [
            PartInput(
                READING,
                loads,
                self._on_reading,
                required=False,
                stamp=reading_stamp,
                pooled=True,
                common_fields=True,
            ),
            PartInput('std_msgs/msg/Bool', charger, self._on_charger, required=False),
            self.command('~/allow_charging', 'allow_charging'),
        ]
        for topic in s.load_topics:
            on_load = partial(self._on_load, self.host.resolve(topic))
            inputs.append(PartInput('std_msgs/msg/Float64', topic, on_load))
        if topic := s.ambient_temperature_topic:
            inputs.append(PartInput('sensor_msgs/msg/Temperature', topic, self._on_ambient))
        return inputs

    def begin(self, time: float) -> None:
        self.bus = Bus(make_battery(self.settings), time)
        self.bus.board.on_move = self._on_move
        self._heard: dict[str, int] = {}  # wall time of each live consumer's last reading
        self._charger_heard = 0
        self._extrapolated: dict[str, set[str]] = defaultdict(set)  # limits warned of, by pack
        self.reconfigure(time)

    def reconfigure(self, time: float) -> None:
        s, bus = self.settings, self.bus
        spec, percentage = battery_spec(s), s.set_percentage
        bus.schedule(time, lambda: bus.battery.configure(spec))
        if percentage >= 0.0:
            bus.schedule(time, partial(bus.set_percentage, percentage))
            self.host.write({'set_percentage': -1.0}, time)
        bus.ledger.timeout, bus.charger_timeout = s.consumer_timeout, s.charger_timeout
        packs = mode_of(s).packs.items()
        self._fitted = {name: fitted for name, mode in packs if (fitted := mode.fitted_range())}
        bus.set_window(None if math.isnan(s.time_remaining_window) else s.time_remaining_window)

    def reset(self, time: float) -> None:
        """Put the pack back in its initial state. What is plugged in stays plugged in."""
        self.bus.schedule(time, partial(self.bus.restart, make_battery(self.settings)))

    def hear_charger(self, present: bool, time: float) -> None:
        self.bus.hear_charger(present, time)
        self._charger_heard = self.host.wall

    def _on_reading(self, message: Any, time: float) -> None:
        reading = to_reading(message)
        if reading.stamp != time:  # it runs on another clock
            reading = reading._replace(stamp=time, started=None)
        self.bus.ledger.record(reading)
        self._heard[reading.name] = self.host.wall

    def _on_charger(self, message: Any, time: float) -> None:
        self.hear_charger(message.data, time)

    def _on_load(self, name: str, message: Any, time: float) -> None:
        self.bus.schedule(time, partial(self.bus.ledger.hold, name, finite(message.data, 'it')))

    def _on_ambient(self, message: Any, time: float) -> None:
        celsius = message.temperature
        if not COLDEST <= celsius <= HOTTEST:
            raise BadMessage(f'{celsius:g} is no ambient temperature; publish it in °C')
        self.bus.schedule(time, lambda: setattr(self.bus.battery, 'ambient', celsius))

    def horizon(self, now: float) -> float:
        """Return how far it can be updated without timing out someone who is only late."""
        is_overdue = self.host.is_overdue
        if not is_overdue(self._charger_heard, PATIENCE):
            now = min(now, self.bus.charger_deadline)
        for name, heard in self._heard.items():
            if not is_overdue(heard, PATIENCE):
                now = min(now, self.bus.ledger.covered_until(name))
        return now

    def update(self, now: float) -> None:
        if now > self.bus.charger_deadline:
            topic = self.host.resolve(self.settings.bus_topic('charger_present'))
            self.host.warn(
                f'{topic} fell silent while docked, so charging stopped; '
                'check that the dock detector is running'
            )
        self.bus.advance(now)
        self._check_consumers()
        for name, switch in self.bus.board.switches.items():
            if switch.is_low and switch.terms.high > self.bus.battery.spec.charge_limit + 1e-12:
                self.host.warn(
                    f'{name} waits for a charge of {switch.terms.high:.0%}, which is over '
                    'charge_limit_percentage; lower its restore_percentage or stop_percentage'
                )

    def gauge(self) -> float:
        return gauge(
            self.bus.battery, self.settings, self.host.full_name, self.bus.time, self.period
        )

    def check_fitted_range(self) -> None:
        """Warn once of each way in which a pack goes well outside what it was fitted to."""
        battery = self.bus.battery
        for name, fitted in self._fitted.items():
            state, told = battery.packs.get(name, battery).state, self._extrapolated[name]
            share, amps, celsius = state.percentage, state.current, state.cell_temperature
            for notice in fitted.notices((share, share), (amps, amps), (celsius, celsius)):
                if notice.code not in told:
                    told.add(notice.code)
                    self.host.warn(notice.within(name))

    def _on_move(self, name: str, switch: Switch) -> None:
        if switch.terms.is_source:
            moved = 'started' if switch.is_on else 'stopped' if switch.fuel else 'ran out of fuel'
        else:
            moved = 'is back on' if switch.is_on else 'is shed'
        self.host.inform(f'{name} {moved} at {self.bus.battery.percentage:.1%}')

    def _check_consumers(self) -> None:
        ledger = self.bus.ledger
        for name in [name for name in self._heard if ledger.covered_until(name) < ledger.time]:
            del self._heard[name]
            is_source = name in ledger.terms and ledger.terms[name].is_source
            kind, did = ('source', 'supplying') if is_source else ('consumer', 'drawing')
            self.host.warn(
                f'the {kind} {name} fell silent for {ledger.timeout:g} s and stopped {did}; '
                'check that it is running, or raise consumer_timeout'
            )
        while ledger.shared_names:
            self.host.warn(
                f'two consumers share the name {ledger.shared_names.pop()}, and both are counted; '
                'give each its own node name'
            )

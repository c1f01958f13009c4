"""What a bus keeps of its past: the extremes of each battery, and the events."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from sim_power.battery.state import State
from sim_power.core.timing import ROUNDING

AWAY = 2.0  # s off a dock, after which the next contact is a new docking and not a bounce


@dataclass(slots=True)
class Extremes:
    """The current is negative while discharging. With no temperature, the ambient one counts."""

    min_percentage: float
    max_percentage: float
    min_voltage: float = math.inf
    min_current: float = 0.0
    max_current: float = 0.0
    min_celsius: float = math.inf
    max_celsius: float = -math.inf

    def see(self, state: State) -> None:
        value = state.percentage
        if value < self.min_percentage:
            self.min_percentage = value
        elif value > self.max_percentage:
            self.max_percentage = value
        if state.voltage < self.min_voltage:
            self.min_voltage = state.voltage
        value = state.current
        if value < self.min_current:
            self.min_current = value
        elif value > self.max_current:
            self.max_current = value
        value = state.temperature
        if value != value:
            value = state.ambient
        if value < self.min_celsius:
            self.min_celsius = value
        if value > self.max_celsius:
            self.max_celsius = value

    def see_trip(self, voltage: float, current: float) -> None:
        self.min_voltage = min(self.min_voltage, voltage)
        self.min_current = min(self.min_current, current)


@dataclass
class Shedding:
    seconds: float = 0.0  # off, in all
    joules: float = 0.0  # that it asked for meanwhile
    times: list[float] = field(default_factory=list)  # at which it went off, on, off and so on


@dataclass
class Events:
    """Times are seconds since the bus began."""

    ended_by: str | None = None  # the first cut-off that left a load unserved
    loads_at_end: dict[str, float] = field(default_factory=dict)
    cutoffs: int = 0
    last_cutoff: tuple[float, str] | None = None  # its time and reason
    trips: dict[str, tuple[float, str]] = field(default_factory=dict)  # each pack's first
    shed: dict[str, Shedding] = field(default_factory=dict)
    moves: int = 0  # of all switches
    refills: int = 0  # times that set_percentage raised a charge
    contacts: int = 0  # times that a charger appeared, bounces included
    dockings: int = 0
    left_dock: float | None = 0.0  # None while the robot is on one, or may be
    has_been_away: bool = False

    def see_whereabouts(self, is_at_dock: bool, time: float) -> None:
        if not is_at_dock:
            self.left_dock = time if self.left_dock is None else self.left_dock
        elif self.left_dock is not None:
            self.has_been_away |= time - self.left_dock >= AWAY - ROUNDING
            self.left_dock = None

    def see_contact(self, time: float) -> None:
        self.see_whereabouts(True, time)
        self.contacts += 1
        self.dockings += self.has_been_away
        self.has_been_away = False

    def copy(self) -> Events:
        shed = {name: replace(each, times=list(each.times)) for name, each in self.shed.items()}
        return replace(self, trips=dict(self.trips), shed=shed)

"""Everything about a battery that changes as it runs, as one value."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar

S = TypeVar('S', bound='State')


@dataclass
class EnergyTotals:
    """Joules at the terminals: demand = pack + charger + unserved.

    `pack` falls while charging, and `unserved` falls when a negative load is turned away.
    """

    demand: float = 0.0
    pack: float = 0.0
    charger: float = 0.0
    unserved: float = 0.0
    turned_away: float = 0.0  # by how much `unserved` has fallen for that reason
    floor: float = 0.0  # the part of `pack` that took no charge, as it was held at its floor


@dataclass(slots=True)
class State:
    """A mode that has more to remember adds fields, whose values are never changed in place."""

    percentage: float
    temperature: float  # °C; NaN where none is known
    ambient: float
    docked: bool = False
    cutoff: str | None = None
    voltage: float = 0.0
    current: float = 0.0  # negative while discharging
    at_limit: bool = False  # it reached its charge limit, and has not fallen far enough since
    shares_dock: bool = False  # its bank is docked, and the bank decides its current
    bank_drains: bool = False  # its bank's load is more than its sources and its dock give
    dock_spare: float = 0.0  # joules that a limited dock has left unused since it last gave its all
    dock_credit: float = 0.0  # joules that were booked on the dock, and then refunded
    energy_totals: EnergyTotals = field(default_factory=EnergyTotals)

    @property
    def cell_temperature(self) -> float:
        """The temperature that resistances and limits go by: ambient, where none is known."""
        return self.ambient if math.isnan(self.temperature) else self.temperature

    def copy(self: S) -> S:
        """Return a state that nothing done to this one will change."""
        kind: Any = type(self)
        twin: S = kind(*values_getter(kind)(self))
        twin.energy_totals = EnergyTotals(*values_getter(EnergyTotals)(self.energy_totals))
        return twin


@functools.cache
def values_getter(state_type: Any) -> Callable[[Any], tuple[Any, ...]]:
    """Return a function that gives all of a state's values, in its constructor's order."""
    return attrgetter(*(each.name for each in fields(state_type)))

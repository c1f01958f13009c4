"""The rule by which a battery switches a consumer or a source, and the checks of those levels."""

from __future__ import annotations

import math
from typing import NamedTuple

from sim_power.core.params.declaration import SettingError, given

HYSTERESIS = 0.05  # of the capacity, where only the lower level is given
LEAST_GAP = 0.005
# A voltage limit lets the charge only approach 1, so a level over this counts as reached here.
TOP = 0.999


class SwitchRule(NamedTuple):
    """A consumer goes off at `low` and on at `high`, and a source the other way round."""

    is_source: bool
    low: float
    high: float
    fuel: float = math.inf  # joules in a full tank
    efficiency: float = 1.0  # the share of them that reaches the bus
    refills: float = 0.0  # it changes when the tank is filled again

    @property
    def has_levels(self) -> bool:
        return self.low >= 0.0


ALWAYS = (-1.0, -1.0)  # the levels of a source that is never switched


def levels(low: float, high: float, usual_high: float = math.nan) -> tuple[float, float]:
    """Return the levels for two parameters, of which `high` may be unset."""
    high = given(high, given(usual_high, low + HYSTERESIS))
    return low, min(high, TOP)


def check_levels(names: tuple[str, str], low: float, high: float) -> None:
    lower, upper = names
    if math.isnan(low) and not math.isnan(high):
        raise SettingError(upper, f'has no effect without {lower}; set that too, or remove it')
    if min(given(high, 1.0), TOP) - low < LEAST_GAP - 1e-12:
        raise SettingError(
            lower if math.isnan(high) else upper,
            f'{lower} ({low:g}) must be at least {LEAST_GAP:g} under {upper} '
            f'({given(high, 1.0):g}), or it would switch on and off without end; widen the gap',
        )

"""What a battery mode must provide. `modes/__init__.py` registers them."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from sim_power.battery.fitted_range import FittedRange
from sim_power.battery.model import Battery, BatterySpec
from sim_power.battery.shared_settings import SharedSettings, StoreSettings
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import given

S = TypeVar('S', bound=StoreSettings)
ROOM = 25.0  # °C, at which packs are rated


@dataclass(frozen=True)
class Scaling:
    """How `size` makes a larger pack of the same cells: the parameters that grow and shrink."""

    growing: tuple[str, ...]
    shrinking: tuple[str, ...] = ()
    # These three are for a mode that has the parameters `charge_current` and `parallel`.
    charge_current: float | None = None
    parallel: int = 1
    string_capacity: float | None = None  # Ah, if the pack comes only in whole strings
    charger: tuple[str, float] | None = None  # the parameter for a dock's rate, and that rate


class Mode(ABC, Generic[S]):
    """One way to model the charge: its parameters, its model, and what offline runs may ask.

    A parameter that is not in `settings_type` is a fault, as it has no effect in this mode.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type[StoreSettings]]
    model: ClassVar[type[Battery[Any, Any]]]
    follows_load: ClassVar[bool] = True  # False if it drains at a rate of its own

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @abstractmethod
    def spec(self) -> BatterySpec:
        """Return what `model` is built from. `shared_spec` gives the fields that all specs have."""

    def validate(self) -> None:
        """Raise SettingError if values that are each allowed do not fit together."""

    def validate_start(self) -> None:
        """Like `validate`, for its own initial value, unless initial_percentage replaces that."""

    def notices(self) -> list[Notice]:
        """Return what is allowed but probably not meant."""
        return []

    def fitted_range(self) -> FittedRange:
        """Return the conditions that its parameters were fitted in, where they are known."""
        return FittedRange(lawless_at=ROOM if self.follows_load else None)

    def missing_figures(self, stated: Collection[str]) -> list[str]:
        """Return the parameters that give its size, and that are not among `stated`."""
        return []

    def scaling(self) -> Scaling:
        raise InputError(f"a {self.name}'s run time has no capacity in it; set mode: open_circuit")

    def without_limits(self) -> dict[str, Any]:
        """Return the parameters under which only an empty pack or a brown-out cuts it off."""
        return {}

    @property
    def packs(self) -> dict[str, Mode[Any]]:
        """The modes of a bank's packs by name, and else this one under no name."""
        return {'': self}

    def with_packs(self, changes: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
        """Return the values that change some of `packs`, for `dataclasses.replace`."""
        return changes.get('', {})

    def held_at(self, celsius: float) -> dict[str, Any]:
        """Return the parameters under which its temperature stays where it is put."""
        return {'temperature': celsius}

    @property
    def feels_temperature(self) -> bool:
        return False

    @property
    def warms_itself(self) -> bool:
        return False

    @property
    def voltage_shows_charge(self) -> bool:
        return False

    @property
    def series_drop(self) -> float:
        """The least share of its voltage that it loses at once to a current of 1C."""
        return 0.0

    @property
    def smooths_load(self) -> bool:
        """Whether energy can be unserved for a while, only because the model delays it."""
        return False

    def shared_spec(self, capacity: float, start: float, parallel: int = 1) -> dict[str, Any]:
        """Return BatterySpec's fields, for `parallel` strings of `capacity` Ah at `start`."""
        s = self.settings
        assert isinstance(s, SharedSettings)
        limit = given(s.charge_limit_percentage, 1.0)
        return {
            'capacity': capacity * parallel * (1.0 - s.capacity_loss),
            'design_capacity': given(s.design_capacity, capacity) * parallel,
            'initial_percentage': given(s.initial_percentage, start),
            'time_scale': s.time_scale,
            'allow_charging': s.allow_charging,
            'healthy': s.healthy,
            'recovery_percentage': s.recovery_percentage,
            'low_percentage': s.low_percentage,
            'critical_percentage': s.critical_percentage,
            'temperature': s.temperature,
            'ambient_temperature': s.ambient_temperature,
            'present': s.present,
            'charger_power': given(s.charger_power, math.inf),
            'max_charge_current': given(s.max_charge_current, math.inf) * parallel,
            'charge_limit': limit,
            'charge_resume': given(s.charge_resume_percentage, limit),
            'floor': given(s.floor_percentage, 0.0),
        }

"""The base class of every source."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Container
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from sim_power.core.params.declaration import UNSET, fraction, param
from sim_power.devices.device import Device, DeviceSettings
from sim_power.devices.switch_rule import ALWAYS, SwitchRule, check_levels, levels


@dataclass(frozen=True)
class SourceSettings(DeviceSettings):
    """The parameters that every source has."""

    enabled: bool = param(True, 'If false, the source gives nothing.')
    update_rate: float = param(
        10.0,
        'The source reports to the battery at this rate. '
        'The energy that it gives does not depend on the rate.',
        unit='Hz',
        minimum=1,
        maximum=1000,
    )
    start_percentage: float = fraction(
        UNSET,
        'The source starts when the state of charge falls to this. If unset, it always runs.',
    )
    stop_percentage: float = fraction(
        UNSET,
        'A source that start_percentage has started stops at this state of charge. '
        'If unset, it runs until the battery is full.',
    )

    def __post_init__(self) -> None:
        names = ('start_percentage', 'stop_percentage')
        check_levels(names, self.start_percentage, self.stop_percentage)

    def tank(self) -> tuple[float, float]:
        """Return the Wh of fuel that it starts with, and the share of them that it delivers."""
        return math.inf, 1.0

    def switch_rule(self) -> SwitchRule:
        start, (fuel_wh, efficiency) = self.start_percentage, self.tank()
        low, high = ALWAYS if math.isnan(start) else levels(start, self.stop_percentage, 1.0)
        return SwitchRule(True, low, high, 3600.0 * fuel_wh, efficiency)


S = TypeVar('S', bound=SourceSettings)


class BaseSource(Device[S], ABC):
    """Turns messages into the watts that it delivers."""

    settings_type: ClassVar[type[SourceSettings]] = SourceSettings

    @abstractmethod
    def supply(self) -> float:
        """Return the watts for the latest messages under the present `self.settings`."""

    def why_not_steady(self, stated: Container[str], turns: bool) -> str:
        """Say why its `stated` parameters do not decide its watts without messages, and the fix."""
        if topics := [source.topic for source in self.inputs() if source.required]:
            return f'it follows {topics[0]}; stand a power_source in for it'
        return ''

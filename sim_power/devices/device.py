"""What consumers and sources share: each turns messages into watts on a bus."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from sim_power.core.inputs import Input
from sim_power.core.params.declaration import BusSettings
from sim_power.devices.switch_rule import SwitchRule


@dataclass(frozen=True)
class DeviceSettings(BusSettings):
    enabled: bool = True

    def switch_rule(self) -> SwitchRule | None:
        """Return the terms on which the battery switches it, if it does."""
        return None


D = TypeVar('D', bound=DeviceSettings)


class Device(Generic[D]):
    """Metering, parameters, enabling and resets are done for it.

    A new instance is made at every reset, so class attributes are its initial state.
    """

    kind: ClassVar[str]
    settings_type: ClassVar[type[DeviceSettings]]
    # True if its watts are the mean since the previous message, rather than those from now on.
    looks_back: ClassVar[bool] = False

    def __init__(self, settings: D, warn: Callable[[str], None]) -> None:
        self.settings = settings
        self.warn = warn

    def inputs(self) -> list[Input]:
        """Return the topics to read. They may depend on read-only parameters alone."""
        return []

    def commands(self) -> dict[str, str]:
        """Return the topics that write a parameter, each with that parameter's name."""
        return {'~/enable': 'enabled'}

    def hold(self) -> float:
        """Return the seconds that its watts last after a message on the first input."""
        return math.inf

    @classmethod
    def main(cls) -> int:
        """Run it as a ROS executable, and return its exit code."""
        from sim_power.cli.executables import run_consumer

        return run_consumer(cls)

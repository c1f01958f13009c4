"""The base class of every consumer."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from sim_power.inputs import Input
from sim_power.params.declaration import BusSettings, param, params_of


@dataclass(frozen=True)
class ConsumerSettings(BusSettings):
    """The parameters that every consumer has."""

    enabled: bool = param(True, 'If false, the consumer draws nothing, not even its idle power.')
    consumer_idle_power: float = param(
        0.0,
        'The consumer draws at least this much power, unless its load is negative.',
        unit='W',
        minimum=0,
    )
    publish_ros_topic: bool = param(
        True, 'If true, the consumer publishes its power on ~/power_load.'
    )
    update_rate: float = param(
        10.0,
        'The consumer reports to the battery at this rate. '
        'The energy that it uses does not depend on the rate.',
        unit='Hz',
        minimum=1,
        maximum=1000,
    )

    def fitted_names(self) -> list[str]:
        """Return what a calibration may change. Of two that logs cannot tell apart, the first."""
        return [name for name, declared in params_of(type(self)).items() if declared.fitted]


GROUND_ACCELERATION = 0.5  # m/s²


def acceleration_param(default: float) -> float:
    return param(
        default,
        'On a route or a planned path, the robot speeds up and slows down at this rate. '
        'It does not limit a running robot.',
        unit='m/s²',
        minimum=0.001,
    )


def timeout_param() -> float:
    return param(
        1.0,
        'The consumer falls back to its idle power when no input has arrived for this long.',
        unit='s',
        above=0,
    )


C = TypeVar('C', bound=ConsumerSettings)


class Consumer(ABC, Generic[C]):
    """Turns messages into watts. Metering, parameters, enabling and resets are done for it.

    A new instance is made at every reset, so class attributes are its initial state.
    """

    kind: ClassVar[str]
    settings_type: ClassVar[type[ConsumerSettings]] = ConsumerSettings
    # True if `demand` is the mean since the previous message, rather than the power from now on.
    looks_back: ClassVar[bool] = False

    def __init__(self, settings: C, warn: Callable[[str], None]) -> None:
        self.settings = settings
        self.warn = warn

    def inputs(self) -> list[Input]:
        """Return the topics to read. They may depend on read-only parameters alone."""
        return []

    def commands(self) -> dict[str, str]:
        """Return the topics that write a parameter, each with that parameter's name."""
        return {'~/enable': 'enabled'}

    @abstractmethod
    def demand(self) -> float:
        """Return the watts for the latest messages under the present `self.settings`."""

    def idle(self) -> float:
        """Return the floor under the demand, which is also drawn once a demand has lapsed."""
        return self.settings.consumer_idle_power

    def hold(self) -> float:
        """Return the seconds that a demand lasts after a message on the first input."""
        return math.inf

    @classmethod
    def main(cls) -> int:
        """Run this consumer as a ROS executable, and return its exit code."""
        from sim_power.cli.executables import run_consumer

        return run_consumer(cls)

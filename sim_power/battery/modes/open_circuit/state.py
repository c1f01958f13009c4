"""The state of an `open_circuit` battery."""

from __future__ import annotations

from dataclasses import dataclass, field

from sim_power.battery.state import State


@dataclass(slots=True)
class CircuitState(State):
    # Each RC pair's voltage, then the share of the capacity that each diffusion mode holds back.
    polarization: list[float] = field(default_factory=list)
    load: tuple[float, float] = (0.0, 0.0)  # the watts and amps that it is asked for, smoothed
    is_charged: bool = False  # the charger has finished, and stays off until the next docking
    off_for: float = 0.0  # seconds since the last cut-off began
    tripped_at: float = 0.0  # the charge at which it began

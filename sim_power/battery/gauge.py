"""The percentage that a battery reports."""

from __future__ import annotations

from typing import Any

from sim_power.battery.model import Battery
from sim_power.battery.shared_settings import StoreSettings
from sim_power.core.noise import draws_at


def gauge(
    battery: Battery[Any, Any], s: StoreSettings, name: str, time: float, period: float
) -> float:
    """Return it with any injected error. The last three arguments pick the noise."""
    shown = battery.percentage_by_voltage if s.gauge == 'voltage' else battery.percentage
    shown += s.gauge_bias
    if s.gauge_noise:
        shown += draws_at(s.fault_seed, name, time, period).gauss(0.0, s.gauge_noise)
    return min(max(shown, 0.0), 1.0)

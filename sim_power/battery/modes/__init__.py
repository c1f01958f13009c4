"""The battery's modes. To add one, write its file and list its class here."""

from __future__ import annotations

from typing import Any

from sim_power.battery.mode import Mode
from sim_power.battery.modes.energy import Energy, SimpleDischarge
from sim_power.battery.modes.open_circuit.mode import OpenCircuit
from sim_power.battery.modes.voltage_ramp import VoltageRamp

REGISTERED: tuple[type[Mode[Any]], ...] = (
    OpenCircuit,  # the default
    VoltageRamp,
    SimpleDischarge,
    Energy,
)

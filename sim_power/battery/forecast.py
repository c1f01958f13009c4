"""A quick look ahead at how long a pack can carry a steady load."""

from __future__ import annotations

from sim_power.battery.cell import Cell, current_for_power
from sim_power.battery.protection import Protection
from sim_power.battery.thermal import Thermal

STRIDES = 20
RESOLUTION = 1e-4  # of the capacity


def seconds_to_cutoff(
    start: Cell,
    percentage: float,
    watts: float,
    drain: float,
    protection: Protection,
    thermal: Thermal | None,
    ambient: float,
) -> float:
    """Discharge a copy of a cell in a few long strides of charge, halved around its cut-off.

    `drain` is the share of the capacity that one ampere-second takes.
    """
    celsius, polarization = start.temperature, start.polarization
    cell = Cell(start.circuit, percentage, celsius)

    def current_in(share: float, temperature: float, volts: list[float]) -> float | None:
        cell.move_to(share, temperature, volts)
        drawn = current_for_power(cell.emf, cell.resistance, watts)
        voltage = cell.emf - (drawn or 0.0) * cell.resistance
        return None if protection.fault(drawn, voltage, temperature) else drawn

    seconds, stride = 0.0, percentage / STRIDES
    current = current_in(percentage, celsius, polarization)
    while current and percentage > 0.0:
        span, at_end = min(stride, percentage), None
        cell.move_to(percentage - span / 2.0, celsius, polarization)
        if mean := current_for_power(*cell.mean_source(span / (current * drain), 0.0), watts):
            dt, heat = span / (mean * drain), mean * cell.ocv - watts
            warmed = thermal.after(dt, celsius, heat, ambient) if thermal else celsius
            at_end = current_in(percentage - span, warmed, cell.polarization_after(mean))
        if at_end:
            seconds, percentage, current = seconds + dt, percentage - span, at_end
            celsius, polarization = warmed, cell.polarization
        elif (stride := stride / 2.0) < RESOLUTION:
            break
    return seconds

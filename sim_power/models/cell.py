"""The equivalent circuit: an open-circuit voltage behind a resistance and RC pairs.

Current is positive while discharging in this module, as in the circuit equations.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass

from sim_power.models.curve import Curve

ZERO_CELSIUS = 273.15
# Resistance laws are fitted over a few tens of degrees and overflow far outside them.
COLDEST, HOTTEST = -100.0, 200.0


def current_for_power(emf: float, resistance: float, watts: float) -> float | None:
    """Solve watts = I (emf - I R) for the smaller current; None if the source cannot deliver."""
    discriminant = emf * emf - 4.0 * resistance * watts
    if discriminant < 0.0 or emf <= 0.0:
        return None
    return 2.0 * watts / (emf + math.sqrt(discriminant))


def arrhenius(activation: float, temperature: float, reference: float) -> float:
    """Return a resistance's ratio to its value at `reference` °C. `activation` is Ea/R, in K."""
    return math.exp(
        activation * (1.0 / (temperature + ZERO_CELSIUS) - 1.0 / (reference + ZERO_CELSIUS))
    )


@dataclass(frozen=True)
class RcPair:
    resistance: Curve
    time_constant: float
    activation: float = 0.0


@dataclass(frozen=True)
class Circuit:
    ocv: Curve
    resistance: Curve
    pairs: tuple[RcPair, ...] = ()
    activation: float = 0.0
    reference_temperature: float = 25.0
    # Ascending powers of °C. Where given, it multiplies `resistance` in place of Arrhenius' law.
    polynomial: tuple[float, ...] = ()

    @property
    def depends_on_temperature(self) -> bool:
        return bool(self.polynomial or self.activation or any(p.activation for p in self.pairs))

    def temperature_factors(self, temperature: float) -> list[float]:
        """Return what the series resistance, then each pair's, is multiplied by."""
        temperature = min(max(temperature, COLDEST), HOTTEST)
        reference = self.reference_temperature
        if self.polynomial:
            series = max(0.0, sum(c * temperature**n for n, c in enumerate(self.polynomial)))
        else:
            series = arrhenius(self.activation, temperature, reference)
        return [series, *(arrhenius(p.activation, temperature, reference) for p in self.pairs)]

    def steady_resistance(self, percentage: float, temperature: float) -> float:
        """Return the resistance that a long, steady current meets."""
        curves = (self.resistance, *(pair.resistance for pair in self.pairs))
        factors = self.temperature_factors(temperature)
        return sum(curve(percentage) * f for curve, f in zip(curves, factors, strict=True))


class Cell:
    """A circuit's state, and its voltage and resistances in that state."""

    def __init__(self, circuit: Circuit, percentage: float, temperature: float) -> None:
        self.circuit = circuit
        self._curves = (circuit.resistance, *(pair.resistance for pair in circuit.pairs))
        self._taus = [pair.time_constant for pair in circuit.pairs]
        self._varies = circuit.depends_on_temperature
        inner = {x for curve in (circuit.ocv, *self._curves) for x in curve.xs if 0 < x < 1}
        self._knots = [0.0, *sorted(inner), 1.0]
        self._low = self._high = math.nan
        self._weights_dt = math.nan
        self._weights: list[tuple[float, float]] = []
        self.move_to(percentage, temperature, [0.0] * len(circuit.pairs))

    def move_to(self, percentage: float, temperature: float, polarization: list[float]) -> None:
        """Set the state. `polarization` holds each pair's voltage and is never changed in place."""
        if not self._low <= percentage <= self._high:
            self._enter_segment(percentage)
        along = percentage - self._low
        ohms = [start + slope * along for start, slope in self._lines]
        if self._varies:
            factors = self.circuit.temperature_factors(temperature)
            ohms = [r * factor for r, factor in zip(ohms, factors, strict=True)]
        self.percentage = percentage
        self.polarization = polarization
        self.resistance = ohms[0]
        self._pair_ohms = ohms[1:]
        self.ocv = self._ocv_low + self.slope * along
        self.emf = self.ocv - sum(polarization)

    def mean_source(self, dt: float, drain: float) -> tuple[float, float]:
        """Return (E, R) such that a steady current I sees a mean voltage E - I R over `dt`.

        `drain` is the share of the capacity that one ampere-second takes.
        """
        if dt != self._weights_dt:
            self._weights_dt = dt
            gone = [-math.expm1(-dt / tau) for tau in self._taus]
            self._weights = [(g, g * tau / dt) for g, tau in zip(gone, self._taus, strict=True)]
        emf = self.ocv
        resistance = self.resistance + 0.5 * self.slope * drain * dt
        for i, (_, kept) in enumerate(self._weights):
            emf -= self.polarization[i] * kept
            resistance += self._pair_ohms[i] * (1.0 - kept)
        return emf, resistance

    def polarization_after(self, current: float) -> list[float]:
        """Return the pairs' voltages after the `dt` last given to `mean_source`."""
        volts, ohms = self.polarization, self._pair_ohms
        return [
            volts[i] + (current * ohms[i] - volts[i]) * gone
            for i, (gone, _) in enumerate(self._weights)
        ]

    def _enter_segment(self, percentage: float) -> None:
        # Between two knots every curve is one line, so a step needs no table look-up.
        i = min(max(bisect_right(self._knots, percentage), 1), len(self._knots) - 1)
        low, high = self._low, self._high = self._knots[i - 1], self._knots[i]
        lines = [
            (curve(low), (curve(high) - curve(low)) / (high - low))
            for curve in (self.circuit.ocv, *self._curves)
        ]
        (self._ocv_low, self.slope), *self._lines = lines

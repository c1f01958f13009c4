"""The equivalent circuit: an open-circuit voltage behind a resistance and RC pairs, and its heat.

Current is positive while discharging in this module, as in the circuit equations.
"""

from __future__ import annotations

import copy
import math
from bisect import bisect_right
from dataclasses import dataclass
from math import sqrt
from typing import TypeVar

from sim_power.battery.curve import Curve

ZERO_CELSIUS = 273.15
# Resistance laws are fitted over a few tens of degrees and overflow far outside them.
COLDEST, HOTTEST = -100.0, 200.0

C = TypeVar('C', bound='Cell')


def current_for_power(
    emf: float, resistance: float, watts: float, amps: float = 0.0
) -> float | None:
    """Solve watts = (I - amps) (emf - I R) for the smaller I; None if the source cannot deliver."""
    if amps:
        emf -= amps * resistance
    discriminant = emf * emf - 4.0 * resistance * watts
    if discriminant < 0.0 or emf <= 0.0:
        return None
    return amps + 2.0 * watts / (emf + sqrt(discriminant))


def coldness(temperature: float, reference: float) -> float:
    """Return x in Arrhenius' law: a resistance is exp(x Ea/R) times its value at `reference` °C."""
    return 1.0 / (temperature + ZERO_CELSIUS) - 1.0 / (reference + ZERO_CELSIUS)


@dataclass(frozen=True)
class RcPair:
    resistance: Curve
    time_constant: float
    activation: float = 0.0


@dataclass(frozen=True)
class DiffusionMode:
    gain: float  # the share of the capacity that a steady ampere holds back
    time_constant: float


@dataclass(frozen=True)
class Circuit:
    ocv: Curve
    resistance: Curve
    pairs: tuple[RcPair, ...] = ()
    activation: float = 0.0
    reference_temperature: float = 25.0
    # Ascending powers of °C. Where given, it multiplies `resistance` in place of Arrhenius' law.
    polynomial: tuple[float, ...] = ()
    butler_volmer: float = 0.0  # volts; at 0 the fastest pair is linear
    diffusion: tuple[DiffusionMode, ...] = ()
    diffusion_activation: float = 0.0

    @property
    def is_linear(self) -> bool:
        return not (self.diffusion or (self.butler_volmer and self.pairs))

    @property
    def depends_on_temperature(self) -> bool:
        if self.diffusion and self.diffusion_activation:
            return True
        return bool(self.polynomial or self.activation or any(p.activation for p in self.pairs))

    def temperature_factors(self, temperature: float) -> list[float]:
        """Return what the series resistance, then each pair's, is multiplied by."""
        if not COLDEST <= temperature <= HOTTEST:
            temperature = min(max(temperature, COLDEST), HOTTEST)
        cold = coldness(temperature, self.reference_temperature)
        if self.polynomial:
            series = max(0.0, sum(c * temperature**n for n, c in enumerate(self.polynomial)))
        else:
            series = math.exp(self.activation * cold)
        return [series] + [math.exp(pair.activation * cold) for pair in self.pairs]

    def steady_resistance(self, percentage: float, temperature: float) -> float:
        """Return the resistance that a small, steady current meets, diffusion aside."""
        curves = (self.resistance, *(pair.resistance for pair in self.pairs))
        factors = self.temperature_factors(temperature)
        return sum(curve(percentage) * f for curve, f in zip(curves, factors, strict=True))


@dataclass(frozen=True)
class Thermal:
    """The pack as one lump of heat capacity, cooled by its surroundings."""

    heat_capacity: float  # J/K
    dissipation: float  # W/K

    def after(self, dt: float, temperature: float, heat: float, ambient: float) -> float:
        """Return the temperature after `dt` of steady `heat` watts: exact for any `dt`."""
        if not self.dissipation:
            return temperature + heat * dt / self.heat_capacity
        gap = ambient + heat / self.dissipation - temperature
        return temperature - gap * math.expm1(-dt * self.dissipation / self.heat_capacity)


class Lag:
    """An RC pair or a diffusion mode, and how much of its value outlasts a stride.

    A stride closes `gone` of the gap to its target by the end, and `built` of it on average.
    `built` is also how much it has followed a target that moved evenly through the stride.
    """

    __slots__ = ('built', 'gone', 'index', 'kept', 'ohms', 'tau')

    def __init__(self, index: int, tau: float) -> None:
        self.index, self.tau = index, tau
        self.ohms = self.gone = self.kept = self.built = 0.0


class Cell:
    """A circuit's voltage and resistances in the state that it was last moved to.

    This is the innermost loop of every simulation, so it works out only what has changed.
    """

    # CPython reads a dictionary more slowly past 30 attributes, or once it has been copied.
    __slots__ = (
        '_curves', '_dt', '_factors', '_heat_matters', '_high', '_knots', '_lines', '_low',
        '_ocv_low', '_pairs', '_polarization', '_sloped', 'circuit', 'emf', 'ocv', 'resistance',
        'slope', 'temperature',
    )  # fmt: skip

    def __init__(self, circuit: Circuit, percentage: float, temperature: float) -> None:
        self._prepare(circuit, [Lag(i, pair.time_constant) for i, pair in enumerate(circuit.pairs)])
        self.move_to(percentage, temperature, [0.0] * len(circuit.pairs))

    def copy(self: C) -> C:
        """Return an independent cell. One that is built anew may pick the other side of a knot."""
        twin = copy.copy(self)
        twin._pairs = [copy.copy(pair) for pair in self._pairs]
        return twin

    def _prepare(self, circuit: Circuit, pairs: list[Lag]) -> None:
        self.circuit, self._pairs = circuit, pairs
        self._curves = (circuit.resistance, *(pair.resistance for pair in circuit.pairs))
        self._heat_matters = circuit.depends_on_temperature
        self._factors = [1.0] * len(self._curves)
        inner = {x for curve in (circuit.ocv, *self._curves) for x in curve.xs if 0 < x < 1}
        self._knots = [0.0, *sorted(inner), 1.0]
        self._low, self._high = math.inf, -math.inf  # the segment that it is in
        self.temperature = self._dt = math.nan
        self._sloped = False

    def move_to(self, percentage: float, temperature: float, polarization: list[float]) -> None:
        """Set the state. `polarization` holds each pair's voltage and is never changed in place."""
        stale = self._sloped
        if percentage < self._low or percentage > self._high:
            self._enter_segment(percentage)
            stale = True
        if self._heat_matters and temperature != self.temperature:
            self._factors = self.circuit.temperature_factors(temperature)
            stale = True
        along = percentage - self._low
        if stale:
            self._find_resistances(along)
        self.temperature = temperature
        self._polarization = polarization
        self.ocv = emf = self._ocv_low + self.slope * along
        for volts in polarization:
            emf -= volts
        self.emf = emf

    def mean_source(self, dt: float, drain: float, near: float) -> tuple[float, float]:
        """Return (E, R) such that a steady current I sees a mean voltage E - I R over `dt`.

        `drain` is the share of the capacity that one ampere-second takes. A cell that is not linear
        gives its tangent at the current `near`.
        """
        if dt != self._dt:
            self._dt = dt
            for pair in self._pairs:
                pair.gone = -math.expm1(-dt / pair.tau)
                pair.kept = pair.gone * pair.tau / dt
                pair.built = 1.0 - pair.kept
        emf, polarization = self.ocv, self._polarization
        resistance = self.resistance + 0.5 * self.slope * drain * dt
        for pair in self._pairs:
            emf -= polarization[pair.index] * pair.kept
            resistance += pair.ohms * pair.built
        return emf, resistance

    def stride_to(self, percentage: float, temperature: float, current: float) -> list[float]:
        """Carry `current` for the `dt` last given to `mean_source`, and return the polarization."""
        after = []
        for pair in self._pairs:  # enumerate and zip each cost a twentieth of a whole step
            volts = self._polarization[pair.index]
            after.append(volts + (current * pair.ohms - volts) * pair.gone)
        if self._sloped or self._heat_matters or not self._low <= percentage <= self._high:
            self.move_to(percentage, temperature, after)
            return after
        # No resistance has changed, so this is all that `move_to` would do.
        self.temperature, self._polarization = temperature, after
        self.ocv = emf = self._ocv_low + self.slope * (percentage - self._low)
        for volts in after:
            emf -= volts
        self.emf = emf
        return after

    def ramp_response(self, current: float) -> tuple[float, float, list[float]]:
        """Return how the last stride would have ended had its `current` ramped evenly to I.

        The voltage is then E - I R. This gives E, R and what each lag gains for an ampere of ramp.
        """
        gains = [pair.ohms * pair.built for pair in self._pairs]
        ohms = sum(gains)
        return self.emf + ohms * current, self.resistance + ohms, gains

    @property
    def is_mostly_lag(self) -> bool:
        """Whether more of a change of current shows in the voltage later than at once."""
        return self.steady_resistance > 2.0 * self.resistance

    @property
    def steady_resistance(self) -> float:
        return self.resistance + sum(pair.ohms for pair in self._pairs)

    def _find_resistances(self, along: float) -> None:
        lines = zip(self._lines, self._factors, strict=True)
        self.resistance, *ohms = [(start + slope * along) * f for (start, slope), f in lines]
        for pair, value in zip(self._pairs, ohms, strict=True):
            pair.ohms = value

    def _enter_segment(self, percentage: float) -> None:
        # Between two knots every curve is one line, so a step needs no table look-up.
        i = min(max(bisect_right(self._knots, percentage), 1), len(self._knots) - 1)
        low, high = self._low, self._high = self._knots[i - 1], self._knots[i]
        (self._ocv_low, self.slope), *self._lines = self._lines_between(low, high)
        self._sloped = any(slope for _, slope in self._lines)

    def _lines_between(self, low: float, high: float) -> list[tuple[float, float]]:
        """Return the value at `low` and the slope of the voltage, then of each resistance."""
        return [
            (curve(low), (curve(high) - curve(low)) / (high - low))
            for curve in (self.circuit.ocv, *self._curves)
        ]

"""The equivalent circuit with Butler-Volmer kinetics and diffusion.

Current is positive while discharging. The *surface* is the charge at which the tables are read: the
state of charge, less what diffusion holds back.
"""

from __future__ import annotations

import copy
import math
from bisect import bisect_right
from math import asinh, exp, hypot

from sim_power.battery.cell import COLDEST, HOTTEST, Cell, Circuit, Lag, coldness

Line = tuple[float, float]  # the value at the start of a segment, and the slope

LINEAR = 1e100  # volts: kinetics that bend only beyond this leave a pair linear


def make_cell(circuit: Circuit, percentage: float, temperature: float) -> Cell:
    return (Cell if circuit.is_linear else NonlinearCell)(circuit, percentage, temperature)


class _Pair(Lag):
    __slots__ = ('activation', 'factor', 'line')

    def __init__(self, index: int, tau: float, activation: float) -> None:
        super().__init__(index, tau)
        self.activation, self.factor, self.line = activation, 1.0, (0.0, 0.0)


class _Mode(Lag):
    __slots__ = ('gain',)

    def __init__(self, index: int, tau: float, gain: float) -> None:
        super().__init__(index, tau)
        self.gain = gain


class NonlinearCell(Cell):
    """Its polarization holds each pair's voltage, then what each diffusion mode holds back.

    `ocv` and `slope` are those of the state of charge, which energy goes by; `emf` and the
    resistances are those of the surface.
    """

    __slots__ = (
        '_approach', '_diffusion_factor', '_fastest', '_modes', '_ocv_line', '_rc', '_scale',
        '_segments', '_series_factor', '_series_line', '_slower', '_surface', '_surface_high',
        '_surface_low', '_surface_ocv', '_surface_slope', '_unbounded_surface',
        'drift_resistance', 'surface_moved', 'tangent',
    )  # fmt: skip

    def __init__(self, circuit: Circuit, percentage: float, temperature: float) -> None:
        pairs = [_Pair(i, p.time_constant, p.activation) for i, p in enumerate(circuit.pairs)]
        self._sort(pairs)
        self._modes = [
            _Mode(i, mode.time_constant, mode.gain)
            for i, mode in enumerate(circuit.diffusion, len(pairs))
        ]
        self._scale = circuit.butler_volmer or LINEAR
        self._segments: dict[int, list[Line]] = {}
        self._surface_low, self._surface_high = math.inf, -math.inf
        self._series_factor = self._diffusion_factor = 1.0
        self._approach = (0.0, 0.0, 0.0)  # the surface, its voltage and slope as a stride began
        # Of the last stride: how far the surface moved, and the volts that the fastest pair gains
        # on average for an ampere more, and by the end for a drift of an ampere from the mean.
        self.surface_moved = self.tangent = self.drift_resistance = 0.0
        self._prepare(circuit, list(pairs))
        self.move_to(percentage, temperature, [0.0] * (len(pairs) + len(self._modes)))

    def _sort(self, pairs: list[_Pair]) -> None:
        self._rc = pairs
        self._fastest = min(pairs, key=lambda pair: pair.tau, default=None)
        self._slower = [pair for pair in pairs if pair is not self._fastest]

    def copy(self) -> NonlinearCell:
        twin = copy.copy(self)
        twin._sort([copy.copy(pair) for pair in self._rc])
        twin._pairs, twin._modes = list(twin._rc), [copy.copy(mode) for mode in self._modes]
        return twin

    def move_to(self, percentage: float, temperature: float, polarization: list[float]) -> None:
        if temperature != self.temperature:
            self._warm_to(temperature)
        along = self._read_tables(percentage, sum(polarization[len(self._rc) :]))
        emf = self._surface_ocv
        for pair in self._rc:
            start, slope = pair.line
            pair.ohms = (start + slope * along) * pair.factor
            emf -= polarization[pair.index]
        self._polarization, self.emf = polarization, emf

    def mean_source(self, dt: float, drain: float, near: float) -> tuple[float, float]:
        if dt != self._dt:
            self._dt = dt
            for lag in (*self._rc, *self._modes):
                lag.gone = -math.expm1(-dt / lag.tau)
                lag.kept = lag.gone * lag.tau / dt
                lag.built = 1.0 - lag.kept
        polarization, slope = self._polarization, self._surface_slope
        released = held = 0.0
        for mode in self._modes:
            released += polarization[mode.index] * mode.built
            held += mode.gain * mode.built
        emf = self._surface_ocv + slope * released
        resistance = self.resistance + slope * (0.5 * drain * dt + held * self._diffusion_factor)
        for pair in self._slower:
            emf -= polarization[pair.index] * pair.kept
            resistance += pair.ohms * pair.built
        if (fastest := self._fastest) is not None:
            scale, built = self._scale, fastest.built
            ratio = near * fastest.ohms / scale
            ohms = fastest.ohms / hypot(1.0, ratio)
            emf -= polarization[fastest.index] * fastest.kept
            emf -= (scale * asinh(ratio) - near * ohms) * built
            resistance += ohms * built
            self.tangent = ohms * built
            self.drift_resistance = ohms * (2.0 * built - fastest.gone)
        return emf, resistance

    def stride_to(self, percentage: float, temperature: float, current: float) -> list[float]:
        # The surface can cross a table much faster than the charge does. So each lag's target
        # moves evenly from its value at the start of the stride to that at the end.
        after, surface = self._polarization.copy(), self._surface
        self._approach = surface, self._surface_ocv, self._surface_slope
        first = current * self._diffusion_factor
        if temperature != self.temperature:
            self._warm_to(temperature)
        rise, held = current * self._diffusion_factor - first, 0.0
        for mode in self._modes:
            share = after[mode.index]
            share += (mode.gain * first - share) * mode.gone + mode.gain * rise * mode.built
            after[mode.index] = share
            held += share
        along = self._read_tables(percentage, held)
        emf, fastest, scale = self._surface_ocv, self._fastest, self._scale
        for pair in self._rc:
            start, slope = pair.line
            first = current * pair.ohms
            pair.ohms = ohms = (start + slope * along) * pair.factor
            last = current * ohms
            if pair is fastest:
                first, last = scale * asinh(first / scale), scale * asinh(last / scale)
            volts = after[pair.index]
            volts += (first - volts) * pair.gone + (last - first) * pair.built
            after[pair.index] = volts
            emf -= volts
        self._polarization, self.emf = after, emf
        self.surface_moved = abs(self._surface - surface)
        return after

    def ramp_response(self, current: float) -> tuple[float, float, list[float]]:
        gains = [pair.ohms * pair.built for pair in self._rc]
        if pair := self._fastest:
            gains[pair.index] /= hypot(1.0, current * pair.ohms / self._scale)
        held = [mode.gain * self._diffusion_factor * mode.built for mode in self._modes]
        emf, slope = self.emf, self._surface_slope
        if not slope:
            # A level stretch hides how far the surface has overshot its start, and a charger at
            # that very voltage would switch on and off. The line that led there shows it.
            start, volts, slope = self._approach
            emf += volts + slope * (self._unbounded_surface - start) - self._surface_ocv
        ohms = sum(gains) + slope * sum(held)
        return emf + ohms * current, self.resistance + ohms, gains + held

    def add_to_fastest(self, volts: float) -> list[float]:
        """Raise the fastest pair's voltage, and return the polarization."""
        if self._fastest:
            self._polarization = self._polarization.copy()
            self._polarization[self._fastest.index] += volts
            self.emf -= volts
        return self._polarization

    @property
    def is_mostly_lag(self) -> bool:
        return True  # or may be by the end of a stride, if the surface meets a steep part

    def _warm_to(self, temperature: float) -> None:
        self.temperature, circuit = temperature, self.circuit
        if not self._heat_matters:
            return
        if not COLDEST <= temperature <= HOTTEST:
            temperature = min(max(temperature, COLDEST), HOTTEST)
        cold = coldness(temperature, circuit.reference_temperature)
        if circuit.polynomial:
            self._series_factor = circuit.temperature_factors(temperature)[0]
        else:
            self._series_factor = exp(circuit.activation * cold)
        self._diffusion_factor = exp(circuit.diffusion_activation * cold)
        for pair in self._rc:
            pair.factor = exp(pair.activation * cold)

    def _read_tables(self, percentage: float, held: float) -> float:
        """Find all but the pairs' resistances, and return the surface's place in its segment."""
        if percentage < self._low or percentage > self._high:
            self._low, self._high, lines = self._segment(percentage)
            self._ocv_low, self.slope = lines[0]
        self.ocv = self._ocv_low + self.slope * (percentage - self._low)

        self._unbounded_surface = surface = percentage - held
        is_inside = 0.0 <= surface <= 1.0
        if not is_inside:
            surface = 1.0 if surface > 1.0 else 0.0
        if surface < self._surface_low or surface > self._surface_high:
            self._surface_low, self._surface_high, lines = self._segment(surface)
            self._ocv_line, self._series_line = lines[:2]
            for pair in self._rc:
                pair.line = lines[2 + pair.index]
        self._surface, along = surface, surface - self._surface_low
        start, slope = self._ocv_line
        self._surface_ocv, self._surface_slope = start + slope * along, slope if is_inside else 0.0
        start, slope = self._series_line
        self.resistance = (start + slope * along) * self._series_factor
        return along

    def _segment(self, percentage: float) -> tuple[float, float, list[Line]]:
        # The surface goes back and forth over the same knots, so their lines are kept.
        i = min(max(bisect_right(self._knots, percentage), 1), len(self._knots) - 1)
        low, high = self._knots[i - 1], self._knots[i]
        if i not in self._segments:
            self._segments[i] = self._lines_between(low, high)
        return low, high, self._segments[i]

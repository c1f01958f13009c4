"""What a fit solves for, the voltage that it gives over a whole run, and that voltage's slopes.

These are the equations of `battery/cell.py` for a known current, which need no stepping.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from sim_power.fit.cells.layout import Layout
from sim_power.fit.cells.runs import Indices, Run
from sim_power.logs.profile import Floats

Values = NDArray[Any]  # numbers, or in `places` their indices

NOTHING = np.zeros(0)
ACTIVATION_UNIT = 3000.0  # K
# The states of charge of the resistance tables: close towards empty, where resistance soars.
RESISTANCE_KNOTS = np.array([0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0])

NUDGE = 1e-4  # of a time constant's logarithm


class Unknowns(NamedTuple):
    """An element is the series resistance or, after it, an RC pair. A term left out is empty."""

    rises: Values  # the OCV table's lowest voltage, then its rise to each further knot
    log_ohms: Values  # a row for each element, with one column or one for each resistance knot
    log_taus: Values  # of the pairs
    offsets: Values  # the share of the capacity that each run lacks at its fullest moment
    activations: Values = NOTHING  # of the elements, in ACTIVATION_UNIT
    log_kinetic: Values = NOTHING  # the Butler-Volmer voltage
    log_gains: Values = NOTHING  # of the diffusion modes, in hours
    log_gain_taus: Values = NOTHING
    gain_activation: Values = NOTHING
    log_packs: Values = NOTHING  # what multiplies every resistance in each run

    @property
    def ocv(self) -> Floats:
        return np.cumsum(self.rises)

    @property
    def has_tables(self) -> bool:
        return bool(self.log_ohms.shape[1] > 1)

    @property
    def pack_factors(self) -> Floats:
        """Each run's resistance, as a multiple of the median pack's."""
        packs = self.log_packs if self.log_packs.size else np.zeros(len(self.offsets))
        return np.asarray(np.exp(packs - np.median(packs)))

    def flat(self) -> Floats:
        return np.concatenate([term.ravel() for term in self])

    def filled(self, values: Values) -> Unknowns:
        """Return the same terms with other values, which are in the order of `flat`."""
        terms = []
        for term in self:
            terms.append(values[: term.size].reshape(term.shape))
            values = values[term.size :]
        return Unknowns(*terms)

    def places(self) -> Unknowns:
        """Return each value's index in `flat`."""
        return self.filled(np.arange(len(self.flat())))


def lagged(dt: Floats, time_constant: float, inputs: Floats) -> Floats:
    """Pass an array, or each column of one, through a lag from rest. Exact for held inputs."""
    gone = -np.expm1(-dt / time_constant)
    # y[n] - (1 - gone[n]) y[n-1] = gone[n] u[n] is a bidiagonal system.
    bands = np.ones((2, len(dt)), order='F')
    bands[1, :-1] = gone[1:] - 1.0
    scaled = (inputs.T * gone).T.reshape(len(dt), -1, order='F')
    outputs: Floats = lapack.dtbtrs(bands, scaled, uplo='L', diag='U', overwrite_b=True)[0]
    return outputs.reshape(inputs.shape)


def hats(shares: Floats, knots: Floats) -> Floats:
    """Return the weight of each knot in a table's value at each state of charge."""
    return np.stack([np.interp(shares, knots, unit) for unit in np.eye(len(knots))]).T


def _slope(shares: Floats, knots: Floats, table: Floats) -> Floats:
    slopes = np.zeros(len(knots) + 1)
    slopes[1:-1] = (table[1:] - table[:-1]) / (knots[1:] - knots[:-1])
    return np.asarray(slopes[knots.searchsorted(shares)])


class Response:
    """The run at `index`, played through a circuit."""

    def __init__(self, run: Run, index: int, layout: Layout, x: Unknowns) -> None:
        self._run, self._index, self._layout, self._x = run, index, layout, x
        self._cold = run.coldness * ACTIVATION_UNIT
        self._knots = RESISTANCE_KNOTS[: x.log_ohms.shape[1]]
        self._taus = np.exp(x.log_taus)
        self._rate = run.held / layout.capacity * np.exp(x.gain_activation.sum() * self._cold)
        self._modes = [
            np.exp(gain) * lagged(run.dt, np.exp(tau), self._rate)
            for gain, tau in zip(x.log_gains, x.log_gain_taus, strict=True)
        ]
        self.shares = 1.0 - x.offsets[index] - run.drawn / layout.capacity
        self._surface = self.shares - sum(self._modes)
        self._ohms = [np.interp(self._surface, self._knots, np.exp(row)) for row in x.log_ohms]
        self._bent = 1 + int(x.log_taus.argmin()) if x.log_kinetic.size else None
        elements = range(len(x.log_ohms))
        self._linear = [self._linear_drop(element) for element in elements]
        self._settled = list(self._linear)
        if self._bent:
            volts = np.exp(x.log_kinetic[0])
            self._settled[self._bent] = volts * np.arcsinh(self._linear[self._bent] / volts)
        self.drops = [self._through(element, self._settled[element]) for element in elements]
        self.volts: Floats = np.interp(self._surface, layout.knots, x.ocv) - sum(self.drops)

    def _linear_drop(self, element: int) -> Floats:
        x = self._x
        # Sums, as a term that is left out then counts as zero.
        exponent = x.activations[element : element + 1].sum() * self._cold
        exponent += x.log_packs[self._index : self._index + 1].sum()
        amps = self._run.held if element else self._run.amps
        return np.asarray(amps * self._ohms[element] * np.exp(exponent))

    def _through(self, element: int, inputs: Floats) -> Floats:
        return lagged(self._run.dt, self._taus[element - 1], inputs) if element else inputs

    def slopes(self, rows: Indices) -> Floats:
        """Return the voltage's slopes at some rows, with a column for each unknown."""
        x, at, knots = self._x, self._x.places(), self._layout.knots
        slopes = np.zeros((len(rows), len(x.flat())), order='F')
        surface = self._surface[rows]
        slopes[:, at.rises[0]] = 1.0
        slopes[:, at.rises[1:]] = np.clip((surface[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
        moving = np.r_[at.offsets[self._index], at.log_gains, at.log_gain_taus, at.gain_activation]
        moves = self._surface_slopes()
        slopes[:, moving] = _slope(surface, knots, x.ocv)[:, None] * moves[rows]
        weights = hats(self._surface, self._knots).T
        for element, table in enumerate(np.exp(x.log_ohms)):
            gain = self._gain(element)
            per_ohm = gain / self._ohms[element]
            inputs = np.vstack([
                weights * table[:, None] * per_ohm,
                moves.T * (_slope(self._surface, self._knots, table) * per_ohm),
                gain * self._cold,
            ])  # fmt: skip
            drops, count = self._through(element, inputs.T).T.take(rows, axis=1).T, len(table)
            by_knot, by_surface, by_cold = drops[:, :count], drops[:, count:-1], drops[:, -1:]
            slopes[:, at.log_ohms[element]] = -by_knot
            slopes[:, moving] -= by_surface
            slopes[:, at.activations[element : element + 1]] = -by_cold
            slopes[:, at.log_packs[self._index : self._index + 1]] -= by_knot.sum(1, keepdims=True)
            if element:
                slower = self._taus[element - 1] * np.exp(NUDGE)
                change = lagged(self._run.dt, slower, self._settled[element]) - self.drops[element]
                slopes[:, at.log_taus[element - 1]] = -change[rows] / NUDGE
            if element == self._bent:
                bending = self._through(element, self._settled[element] - gain)
                slopes[:, at.log_kinetic[0]] = -bending[rows]
        return slopes

    def _gain(self, element: int) -> Floats:
        """Return the slope of an element's settled voltage in its resistance's logarithm."""
        linear = self._linear[element]
        if element != self._bent:
            return linear
        return np.asarray(linear / np.hypot(1.0, linear / np.exp(self._x.log_kinetic[0])))

    def _surface_slopes(self) -> Floats:
        """Return the slopes of the charge that tables are read at: by offset, then diffusion."""
        x, dt = self._x, self._run.dt
        by_tau, by_cold = [], np.zeros((len(x.gain_activation), len(dt)))
        for gain, tau, mode in zip(x.log_gains, x.log_gain_taus, self._modes, strict=True):
            slower = np.exp(gain) * lagged(dt, np.exp(tau + NUDGE), self._rate)
            by_tau.append((slower - mode) / NUDGE)
            by_cold += np.exp(gain) * lagged(dt, np.exp(tau), self._rate * self._cold)
        return -np.stack([np.ones_like(dt), *self._modes, *by_tau, *by_cold]).T

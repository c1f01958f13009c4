"""What a fit solves for. A term that is left out is an empty array."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim_power.logs.profile import Floats

Values = NDArray[Any]  # numbers, or in `places` their indices

ACTIVATION_UNIT = 3000.0  # K
# The states of charge of the resistance tables: close towards empty, where resistance soars.
RESISTANCE_KNOTS = np.array([0.0, 0.05, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6, 0.75, 0.9, 1.0])


def _left_out() -> Any:
    return field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True)
class Unknowns:
    """An element is the series resistance or, after it, an RC pair."""

    rises: Values  # the OCV table's lowest voltage, then its rise to each further knot
    log_ohms: Values  # a row for each element, with one column or one for each resistance knot
    log_taus: Values  # of the pairs
    offsets: Values  # the share of the capacity that each run lacks at its fullest moment
    activations: Values = _left_out()  # of the elements, in ACTIVATION_UNIT
    log_kinetic: Values = _left_out()  # the Butler-Volmer voltage
    log_gains: Values = _left_out()  # of the diffusion modes, in hours
    log_gain_taus: Values = _left_out()
    gain_activation: Values = _left_out()
    log_packs: Values = _left_out()  # what multiplies every resistance in each run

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
        return np.concatenate([getattr(self, each.name).ravel() for each in fields(self)])

    def filled(self, values: Any) -> Unknowns:
        """Return the same terms with other values, which are in the order of `flat`."""
        shapes = [getattr(self, each.name).shape for each in fields(self)]
        parts = np.split(values, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
        return Unknowns(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)))

    def places(self) -> Unknowns:
        """Return each value's index in `flat`."""
        return self.filled(np.arange(len(self.flat())))

"""Telling a pack's chemistry, cell count and charge from a stretch of its voltage curve."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sim_power.battery.presets import preset_values
from sim_power.core.caller import option
from sim_power.core.errors import InputError, number_of
from sim_power.logs.profile import Floats

# Beside each are its name in words and a handicap: cells of a low voltage come in so many counts
# that one of them is near any pack, and the upper half of many a Li-ion curve is like a LiPo's.
CHEMISTRIES = {
    'li_ion': ('Li-ion', 1.0),
    'lipo': ('LiPo', 1.15),
    'lihv': ('high-voltage LiPo', 1.6),
    'lfp': ('LiFePO4', 1.0),
    'lead_acid': ('lead-acid', 1.2),
    'nimh': ('NiMH', 1.6),
}
SLOW_CHEMISTRIES, FASTEST_SLOW = ('lead_acid', 'nimh'), 2.0  # C; robots drain them no faster
FAST_LI_ION = 1.7  # a handicap, as a pack that is drained faster than that is mostly a LiPo
LIHV_FULL, LIHV_AT_LIPOS_FULL = 4.35, 0.87  # V, and the state of charge
LEAD_ACID_BLOCK, MOST_CELLS = 3, 300
# As shares of the voltage: matches closer than the first are no better, and past the second none.
MAKERS_SCATTER, NO_MATCH = 0.007, 0.025
COLD_MATCH = 0.05  # in the place of the second, as the cold pulls the whole curve down
CLOSE, ELSEWHERE = 1.3, 0.1  # a rival's error as a ratio, and how far its charge must differ
FAR_BETTER = 3.0  # as a ratio of errors, which makes a rival whatever its handicap
PART_CHARGED = 1.3  # a handicap, as it is seldom chance if a log starts at a full pack's voltage
NEARLY_FULL, LOW_END, WHOLE = 0.95, 0.3, 0.8  # of the charge
POINTS = (np.arange(30) + 0.5) / 30.0  # along a stretch
WIDTHS, PLACES = np.linspace(0.02, 1.0, 50), np.linspace(0.0, 1.0, 101)


@dataclass(frozen=True)
class Clues:
    """What the user knows of the pack."""

    capacity: float | None = None  # Ah
    chemistry: str | None = None
    cells: int | None = None  # in series

    def as_flags(self) -> str:
        return ' '.join(option(name, value) for name, value in vars(self).items() if value)


@dataclass(frozen=True)
class Stretch:
    """Open-circuit voltages, by the Ah drawn since the fullest moment of any log."""

    drawn: Floats
    volts: Floats
    top_volts: float
    span: float  # Ah
    rate: float = 0.0  # the mean current in C, where that is known
    is_cold: bool = False

    @property
    def is_fast(self) -> bool:
        return self.rate > FASTEST_SLOW


@dataclass(frozen=True)
class Match:
    chemistry: str
    cells: int
    top: float  # the state of charge where the stretch begins
    capacity: float  # Ah
    error: float  # as a share of the voltage
    starts_full: bool
    handicap: float

    @property
    def in_words(self) -> str:
        return number_of(self.cells, f'{CHEMISTRIES[self.chemistry][0]} cell')

    @property
    def head(self) -> float:
        """The Ah from full to where the stretch begins."""
        return (1.0 - self.top) * self.capacity

    @property
    def misfit(self) -> float:
        return float(np.hypot(self.error, MAKERS_SCATTER) * self.handicap)

    def volts_at(self, shares: Floats) -> Floats:
        """Return the usual open-circuit voltage at each state of charge."""
        return np.asarray(self.cells * np.interp(shares, *_cell_curve(self.chemistry)))

    def share_at(self, volts: float) -> float:
        return float(np.interp(volts, self.volts_at(PLACES), PLACES))


def possible(stretch: Stretch, clues: Clues) -> list[Match]:
    """Return every pack whose typical curve the stretch could be a part of, the likeliest first."""
    volts = np.interp(POINTS * stretch.span, stretch.drawn, stretch.volts)
    unfit = SLOW_CHEMISTRIES if stretch.is_fast else ('lihv',) if stretch.is_cold else ()
    names = [clues.chemistry] if clues.chemistry else [n for n in CHEMISTRIES if n not in unfit]
    names += ['lihv'] if clues.chemistry == 'lipo' else []
    matches = (
        _match(name, cells, stretch, volts, clues.capacity)
        for name in names
        for cells in ([clues.cells] if clues.cells else _counts(name, volts))
    )
    worst = COLD_MATCH if stretch.is_cold else NO_MATCH
    return sorted((m for m in matches if m.error < worst), key=lambda match: match.misfit)


def best_match(stretch: Stretch, clues: Clues) -> Match | None:
    """Return the best match, if any. Refuse if one that gives another battery is about as good."""
    if not (matches := possible(stretch, clues)):
        return None
    best, *others = matches
    lacks_the_end = best.top - stretch.span / best.capacity > LOW_END
    close = [
        m
        for m in others
        if (m.misfit < CLOSE * best.misfit or FAR_BETTER * m.error < best.error)
        # Only a voltage over 4.2 V a cell tells a high-voltage LiPo.
        and not (m.cells == best.cells and 'lihv' in (m.chemistry, best.chemistry))
    ]
    rivals = [m for m in close if lacks_the_end or abs(m.top - best.top) > ELSEWHERE]
    if stretch.is_fast and stretch.span < WHOLE * best.capacity:  # the load hides the shape
        rivals += [m for m in others if m.cells != best.cells and best.cells > 1]
    if clues.chemistry or clues.cells:  # a rival that the clues rule out must be far better
        free = possible(stretch, Clues(clues.capacity))[:1]
        rivals += [m for m in free if m.cells != best.cells and CLOSE * m.misfit < best.error]
    if rivals and not (clues.chemistry and clues.cells):
        packs = ' and '.join(f'{m.in_words} from {m.top:.0%}' for m in (best, rivals[0]))
        raise InputError(
            f'the voltages suit several packs, such as {packs}; say what yours is with --cells N '
            f'and --chemistry, which is one of {", ".join(CHEMISTRIES)}'
        )
    return best


def generic_cell(chemistry: str) -> dict[str, Any]:
    return dict(preset_values(f'generic_{"lipo" if chemistry == "lihv" else chemistry}'))


@cache
def _cell_curve(chemistry: str) -> tuple[Floats, Floats]:
    values = generic_cell(chemistry)
    shares, volts = (np.array(values[name], float) for name in ('ocv_percentages', 'ocv_voltages'))
    if chemistry == 'lihv':
        return np.r_[LIHV_AT_LIPOS_FULL * shares, 1.0], np.r_[volts, LIHV_FULL]
    return shares, volts


def _counts(chemistry: str, volts: Floats) -> list[int]:
    """Return the cell counts that could give these voltages."""
    most, fewest = np.median(volts) / np.interp([0.05, 1.0], *_cell_curve(chemistry))
    counts = range(max(round(fewest), 1), min(round(most), MOST_CELLS) + 1)
    step = LEAD_ACID_BLOCK if chemistry == 'lead_acid' else 1
    return [count for count in counts if count % step == 0 or count == 1]


def _match(
    chemistry: str, cells: int, stretch: Stretch, volts: Floats, capacity: float | None
) -> Match:
    """Slide the stretch along a typical curve, and with no capacity try each width too."""
    widths = [min(stretch.span / capacity, 1.0)] if capacity else WIDTHS
    is_full = bool(stretch.top_volts >= cells * np.interp(NEARLY_FULL, *_cell_curve(chemistry)))
    width, place = (grid.ravel() for grid in np.meshgrid(widths, [0.0] if is_full else PLACES))
    tops = 1.0 - place * (1.0 - width)
    typical = cells * np.interp(tops[:, None] - np.outer(width, POINTS), *_cell_curve(chemistry))
    errors = np.abs(volts / typical - 1.0).mean(axis=1)
    best = errors.argmin()
    capacity = capacity or stretch.span / width[best]
    top, handicap = float(tops[best]), CHEMISTRIES[chemistry][1]
    handicap *= PART_CHARGED if top < 1.0 else 1.0
    handicap *= FAST_LI_ION if chemistry == 'li_ion' and stretch.is_fast else 1.0
    return Match(chemistry, cells, top, float(capacity), float(errors[best]), is_full, handicap)

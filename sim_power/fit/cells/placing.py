"""Placing logs on a pack's curve, and refusing those that leave its capacity or its cells open."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Warn
from sim_power.fit.cells.chemistry import WHOLE, Clues, Match, Stretch, best_match, possible
from sim_power.fit.cells.layout import (
    SPARE,
    Layout,
    binned,
    cutoff_voltage,
    deepest_ah,
    lay_out,
    pooled,
    rough_offsets,
    top_voltage,
)
from sim_power.fit.cells.old_pack import OldPack
from sim_power.fit.cells.priors import SAG_AT_1C
from sim_power.fit.cells.regression import Regression
from sim_power.fit.cells.runs import Run
from sim_power.fit.cells.selection import tabled_circuit
from sim_power.logs.profile import Floats

SLOW_SHARE = 0.2  # of the sag under a mean load builds too slowly for changes of current to show
SLOW_HOURS = 5.0
COLD = 10.0  # °C, under which a pack cuts off with much of its charge left
LEAST_COVERED = 0.05  # of the capacity
NEARLY_EMPTY = 0.1  # of the charge
CLEAR_MATCH = 0.01  # of the voltage


class Placed(NamedTuple):
    layout: Layout
    typical: Match | None  # the usual pack that the logs are like
    clues: Clues  # with those that the robot's file gave


def place(
    runs: list[Run], slow: Run | None, clues: Clues, old: OldPack | None, warn: Warn
) -> Placed:
    offsets = rough_offsets(runs, slow)
    if slow:
        typical = _whole_slow_discharge(slow, clues)
        if any(offsets):
            offsets = _small_fit(runs, lay_out(runs, slow, offsets, clues.capacity))[0]
        return Placed(lay_out(runs, slow, offsets, clues.capacity), typical, clues)
    if all(run.is_steady for run in runs):
        ah, volts = binned(*pooled(runs, offsets))
    else:
        offsets, ah, volts = _small_fit(runs, lay_out(runs, None, offsets, None))
    stretch = _stretch(runs, offsets, ah, volts, clues.capacity)
    lack = _lack(runs, stretch, clues)
    if old and (known := old.clues(stretch, clues, bool(lack))) != clues:
        text = (
            "the logs cover only part of a discharge, so they are taken to be of the file's pack, "
            f'as with {known.as_flags()}'
        )
        warn(Notice('pack_taken_from_file', '', text, 'for another pack, give its own figures'))
        clues, stretch = known, _stretch(runs, offsets, ah, volts, known.capacity)
    if lack and not clues.capacity:
        raise InputError(
            f'the logs do not tell the capacity, as {lack}; give it in Ah with --capacity'
        )
    _require_its_size(stretch.span, clues, LEAST_COVERED)
    typical = _typical(stretch, clues, warn)
    return Placed(lay_out(runs, None, offsets, clues.capacity, typical), typical, clues)


def _stretch(
    runs: list[Run], offsets: tuple[float, ...], ah: Floats, volts: Floats, capacity: float | None
) -> Stretch:
    rate = float(np.mean([run.weights @ run.amps for run in runs]) / (capacity or ah[-1]))
    unseen = SLOW_SHARE if any(run.step_resistance() for run in runs) else 1.0
    volts = volts * (1.0 + unseen * SAG_AT_1C * np.clip(rate, 0.0, 1.0))
    # In the cold, yet more of the sag passes for a lower open-circuit voltage.
    top = max([volts[0], *(top_voltage(run) for run in runs if not run.is_steady)])
    span, is_cold = SPARE * deepest_ah(runs, offsets), all(map(_is_cold, runs))
    return Stretch(ah, volts, top, span, rate if capacity else 0.0, is_cold)


def _is_cold(run: Run) -> bool:
    return bool(run.weights @ run.celsius < COLD)


def _lack(runs: list[Run], stretch: Stretch, clues: Clues) -> str:
    """Return what keeps the logs from being a whole discharge, if anything does."""
    like = next(iter(possible(stretch, replace(clues, capacity=None))), None)
    if not (emptied := [run for run in runs if _ends_empty(run, stretch, like)]):
        return 'none is seen to end empty'
    if all(map(_is_cold, emptied)):
        return 'a cold pack cuts off before it is empty'
    return 'none is seen to start full' if like and not like.starts_full else ''


def _ends_empty(run: Run, stretch: Stretch, like: Match | None) -> bool:
    """Its voltage has a knee, or else goes as far down the usual curve as an empty pack's."""
    if cutoff_voltage([run]):
        return True
    if not like or like.top - stretch.span / like.capacity > NEARLY_EMPTY:
        return False
    return like.share_at(float(np.nanmin(run.volts))) < NEARLY_EMPTY / 3.0


def _require_its_size(ah: float, clues: Clues, least: float) -> None:
    if clues.capacity and ah < least * clues.capacity:
        raise InputError(
            f'--capacity {clues.capacity:g}: the logs draw only {ah / SPARE:.3g} Ah of that; give '
            f'Ah and not mAh, and logs that draw at least {least:.0%} of it'
        )


def _typical(stretch: Stretch, clues: Clues, warn: Warn) -> Match | None:
    """Return the usual pack whose curve fills in what the logs lack."""
    if best := best_match(stretch, clues):
        if best.top < 1.0 and best.cells > 1 and not clues.cells:
            text = (
                f'the pack is taken to be {best.in_words}, and to start at {best.top:.0%}, as no '
                'other usual pack suits its voltages'
            )
            warn(Notice('chemistry_assumed', '', text, 'give --cells to confirm or correct that'))
        return best
    if stretch.span < WHOLE * (clues.capacity or 0.0):
        raise InputError(
            f'the voltages suit no usual pack of {clues.as_flags()}, so the rest of its curve is '
            'unknown; check that, and that the logs hold the charging current too, or add a whole '
            'discharge'
        )
    text = 'the voltages suit no usual pack, so the logs are taken to start full'
    warn(Notice('chemistry_unknown', '', text))
    return None


def _whole_slow_discharge(slow: Run, clues: Clues) -> Match | None:
    """Refuse one that is fast or partial, and return the usual pack that it is like."""
    fix = 'give it as an ordinary log'
    if slow.dt @ (slow.held > 0.0) < SLOW_HOURS * 3600.0:
        raise InputError(
            f'{slow.log.source}: discharges in under {SLOW_HOURS:g} h, too fast for --ocv; {fix}'
        )
    stretch = _stretch([slow], (0.0,), *binned(*slow.rough_ocv()), None)
    like = next(iter(possible(stretch, replace(clues, capacity=None))), None)
    is_clear = like and like.error < CLEAR_MATCH
    if like and is_clear and not (like.starts_full and _ends_empty(slow, stretch, like)):
        raise InputError(
            f'{slow.log.source}: does not go from full to empty, as --ocv must; {fix}, with '
            '--capacity'
        )
    _require_its_size(stretch.span, clues, WHOLE)
    return like


def _small_fit(runs: list[Run], layout: Layout) -> tuple[tuple[float, ...], Floats, Floats]:
    """Return the offsets that suit a small circuit, and its open-circuit voltage by Ah drawn."""
    x = tabled_circuit(Regression(runs, layout, placing=True), 2).x
    drawn = (1.0 - layout.knots) * layout.capacity
    return tuple(x.offsets * layout.capacity), drawn[::-1], x.ocv[::-1]

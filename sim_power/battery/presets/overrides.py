"""Laying a battery's own values over those of the preset that it names.

Some lists make a table together. A list of another length than the preset's takes that table's
other lists with it. If it is shorter, what the table cannot do without is condensed from the
preset's. A longer one needs figures that the preset does not have.

Another capacity means more or fewer of the same cells side by side.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from typing import Any

from sim_power.battery.curve import Curve
from sim_power.battery.modes.open_circuit.mode import GROWING_WITH_HEAT, SHRINKING
from sim_power.battery.presets import preset_values
from sim_power.core.params.declaration import Param
from sim_power.core.rounding import rounded

AXIS, FACTORS, PAIR_FACTORS = (
    'resistance_percentages',
    'resistance_factors',
    'rc_resistance_factors',
)
PAIRS = ('rc_resistances', 'rc_time_constants', 'rc_activations')
MODES = ('diffusion_gains', 'diffusion_time_constants')

Lists = dict[str, tuple[float, ...]]


def with_preset(
    values: Mapping[str, Any], declared: Mapping[str, Param]
) -> tuple[Mapping[str, Any], tuple[str, ...]]:
    """Return all the values, and the names of the lists that were condensed."""
    if not values.get('preset'):
        return values, ()
    base = dict(preset_values(str(values['preset'])))
    if 'constant_coef' in values or 'linear_coef' in values:
        # The table would win over the line that the user asked for, so keep only its ends.
        table = [float(volts) for volts in base.pop('ocv_voltages', ())]
        if base.pop('ocv_percentages', None):
            base.update(constant_coef=table[-1], linear_coef=table[0] - table[-1])
    names = (*PAIRS, AXIS, FACTORS, PAIR_FACTORS, *MODES)
    own = {name: declared[name].parse(values[name]) for name in names if name in values}
    if not own:
        return {**base, **values}, ()
    preset = {name: declared[name].parse(base.get(name, ())) for name in names}

    pairs, points = _lengths(own, preset)
    gone: list[str] = []
    condensed: Lists = {}
    if points != len(preset[AXIS]):
        gone += [AXIS, FACTORS, PAIR_FACTORS]
        if AXIS not in own:
            condensed |= _over_the_charge(preset, points)
    if pairs != len(preset[PAIRS[0]]):
        gone += [*PAIRS, PAIR_FACTORS, 'butler_volmer_voltage']
        condensed.pop(PAIR_FACTORS, None)
        if pairs < len(preset[PAIRS[0]]):
            condensed |= _over_the_pairs(preset, pairs)
    if len(own.get(MODES[0], preset[MODES[0]])) != len(preset[MODES[0]]):
        gone += MODES
    condensed = {
        name: entries for name, entries in condensed.items() if entries and name not in own
    }
    kept = {name: value for name, value in base.items() if name not in gone}
    return {**kept, **condensed, **values}, tuple(condensed)


def resized_values(settings: Any, capacity: float, stated: Collection[str]) -> dict[str, Any]:
    """Return a preset's own values, which were for `capacity` Ah, for the Ah that it has now."""
    scale = settings.capacity / capacity
    if scale == 1.0 or not settings.preset:
        return {}
    factors = dict.fromkeys((*GROWING_WITH_HEAT, 'charge_current'), scale)
    factors |= dict.fromkeys(SHRINKING, 1.0 / scale)
    values: dict[str, Any] = {}
    for name in factors.keys() - set(stated):
        value = getattr(settings, name)
        if isinstance(value, tuple):
            values[name] = tuple(each * factors[name] for each in value)
        elif not math.isnan(value):
            values[name] = value * factors[name]
    return values


def _lengths(own: Lists, preset: Lists) -> tuple[int, int]:
    """Return how many RC pairs, and how many states of charge, a battery's own lists are for."""

    def counts(names: Sequence[str], fewest: int) -> list[int]:
        leader, *others = names
        if leader in own:
            return [len(own[leader])]
        possible = range(len(preset[leader]), fewest - 1, -1)
        given = [len(own[name]) for name in others if len(own.get(name, ())) in possible]
        return given[:1] or list(possible) or [0]

    # Of the shapes that the lists allow, the one that is nearest to the preset's.
    shapes = list(product(counts(PAIRS, 1), counts((AXIS, FACTORS), 2)))
    cells = len(own.get(PAIR_FACTORS, ()))
    return next((s for s in shapes if cells and s[0] * s[1] == cells), shapes[0])


def _over_the_charge(preset: Lists, points: int) -> Lists:
    """Sample the preset's curves at fewer points, which are dense where its own are."""
    axis, size = preset[AXIS], len(preset[AXIS])
    places = _spaced(axis, [i / (points - 1) for i in range(points)])

    def sampled(factors: tuple[float, ...]) -> tuple[float, ...]:
        curves = (Curve(axis, factors[i : i + size]) for i in range(0, len(factors), size))
        return tuple(rounded(curve(place)) for curve in curves for place in places)

    return {
        AXIS: places,
        FACTORS: sampled(preset[FACTORS]),
        PAIR_FACTORS: sampled(preset[PAIR_FACTORS]),
    }


def _over_the_pairs(preset: Lists, pairs: int) -> Lists:
    """Share the preset's resistance among fewer pairs, over its span of times."""
    ohms, seconds = sum(preset[PAIRS[0]]), preset[PAIRS[1]]
    shares = [(i + 0.5) / pairs for i in range(pairs)]
    return {
        PAIRS[0]: tuple(rounded(ohms / pairs) for _ in shares),
        PAIRS[1]: _spaced(seconds, shares),
    }


def _spaced(entries: tuple[float, ...], shares: Sequence[float]) -> tuple[float, ...]:
    """Return what lies at each share of the way from a list's first entry to its last."""
    along = Curve(tuple(range(len(entries))), entries)
    return tuple(rounded(along(share * (len(entries) - 1))) for share in shares)

"""One battery's figures over the span that it was watched, and the verdict on them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from sim_power.config.names import by_own_name
from sim_power.core.errors import InputError, number_of, quoted
from sim_power.core.notices import Notice
from sim_power.core.timing import ROUNDING
from sim_power.system.history import AWAY
from sim_power.system.logbook import LogbookEntry
from sim_power.system.summary import Summary

NEGLIGIBLE_WH = 1e-3 / 3600.0  # rounding leaves less in the totals
WHERE_ANY = ('sources_wh', 'fuel_left_wh', 'packs', 'shed', 'turned_away_wh', 'floor_wh')


def check_demands(reserve: float | None, dockings: int, prefix: str = '') -> None:
    """Refuse what no run could be judged by. `prefix` is what the names start with."""
    if reserve is not None and not 0.0 <= reserve <= 1.0:
        hint = f', so {reserve:g}% is {reserve / 100:g}' if 1.0 < reserve <= 100.0 else ''
        raise InputError(f'{prefix}reserve {reserve:g} is out of range; give 0 to 1{hint}')
    if dockings < 0:
        raise InputError(f'{prefix}dockings {quoted(dockings)} is negative; give 0 or more')


def difference(first: Summary, last: Summary, still_shed: set[str]) -> dict[str, Any]:
    """Return what happened between two summaries. `still_shed` may have been off for no time."""
    before: Mapping[str, Any] = first
    after: Mapping[str, Any] = last

    def gains(old: Mapping[str, Any], new: Mapping[str, Any], *keys: str) -> dict[str, float]:
        return {key: new.get(key, 0.0) - old.get(key, 0.0) for key in keys or new}

    figures: dict[str, Any] = gains(before, after, 'energy_wh', 'charger_wh')
    for key, wh in gains(before, after, 'turned_away_wh', 'floor_wh').items():
        figures[key] = wh if wh > NEGLIGIBLE_WH else 0.0
    for key in ('consumers_wh', 'sources_wh'):
        figures[key] = by_own_name(gains(before.get(key, {}), after.get(key, {})))
    shed = {
        name: gains(before.get('shed', {}).get(name, {}), totals, 'seconds', 'energy_wh')
        for name, totals in last.get('shed', {}).items()
    }
    return figures | {
        'fuel_left_wh': by_own_name(last.get('fuel_left_wh', {})),
        'shed': by_own_name({n: s for n, s in shed.items() if s['seconds'] or n in still_shed}),
        'packs': {
            name: {'final_percentage': pack['final_percentage'], 'cutoff': pack['cutoff']}
            for name, pack in last.get('packs', {}).items()
        },
    }


class WatchedSpan:
    """Times count from its `first` entry."""

    def __init__(self, first: LogbookEntry, duration: float = math.inf) -> None:
        self.topic, self.wanted = first.identity.topic, duration
        self._begin(first)

    def _begin(self, first: LogbookEntry) -> None:
        self.first = self.last = first
        state = first.snapshot
        self.lowest = (0.0, state.percentage)  # when, and how low
        self.cutoff = (0.0, state.cutoff) if state.cutoff else None  # the first: when, and why
        self.fault = ''  # why it could not be followed any further
        self.has_stopped = False  # whether it gave no last word when the watch was ended
        self.known_refills = first.refills  # those that need no notice
        self._time_scale = first.time_scale  # the last that was not 1
        self._may_have_missed_a_low = False

    @property
    def duration(self) -> float:
        return self.last.snapshot.time_s - self.first.snapshot.time_s

    @property
    def dockings(self) -> int:
        return self.last.dockings - self.first.dockings

    @property
    def is_over(self) -> bool:
        return bool(self.fault) or self.duration >= self.wanted - ROUNDING

    @property
    def totals(self) -> dict[str, Any]:
        first, last = self.first, self.last
        return difference(first.summary, last.summary, {*first.snapshot.shed, *last.snapshot.shed})

    def add(self, entry: LogbookEntry) -> None:
        last, start, state = self.last, self.first.snapshot.time_s, entry.snapshot
        if entry.identity.node != last.identity.node:
            self.fault = (
                f'has two batteries on it, {last.identity.node} and {entry.identity.node}; '
                'give each its own state_topic'
            )
        elif entry.identity.sim_time and not last.identity.sim_time:  # the simulator has come up
            self._begin(entry)
            return
        elif entry.run != last.run:
            self.fault = (
                f'was reset or restarted after {self.duration:.1f} s, so its figures end there; '
                'start watching after the reset'
            )
        if self.fault:
            return
        lows = [(low.time, low.percentage) for low in entry.lows if low.number > last.number]
        for time, percentage in [*lows, (state.time_s, state.percentage)]:
            if percentage < self.lowest[1]:
                self.lowest = (time - start, percentage)
        self._may_have_missed_a_low |= entry.forgotten > last.number
        if not self.cutoff and entry.last_cutoff and entry.cutoffs > last.cutoffs:
            self.cutoff = (entry.last_cutoff[0] - start, entry.last_cutoff[1])
        if entry.time_scale != 1.0:
            self._time_scale = entry.time_scale
        self.last, self.has_stopped = entry, False

    def figures(self) -> dict[str, Any]:
        """Return its part of `monitor`'s JSON."""
        return {
            'min_percentage': self.lowest[1],
            'final_percentage': self.last.snapshot.percentage,
            'dockings': self.dockings,
            'docked': self.last.snapshot.docked,
            'cutoff': self.cutoff[1] if self.cutoff else None,
            'cutoff_at_s': self.cutoff[0] if self.cutoff else None,
            'start_time_s': self.first.snapshot.time_s,
            'duration_s': self.duration,
            **{key: total for key, total in self.totals.items() if total or key not in WHERE_ANY},
        }

    def failures(self, reserve: float | None, dockings: int) -> list[str]:
        found = [self.fault] if self.fault else []
        found += (f'cannot be judged: {each} [{each.code}]' for each in self.faults())
        if reserve is not None and (broken := self._why_not_kept(reserve)):
            found.append(broken)
        if self.dockings < dockings:
            text = f'had {self.dockings} of the {dockings} dockings asked for'
            if self.first.snapshot.docked:
                text += '; it was on a dock at the start, which does not count'
            found.append(text)
        return [f'{self.topic} {text}' for text in found]

    def _why_not_kept(self, reserve: float) -> str:
        when, lowest = self.lowest
        wanted = f'the reserve of {reserve * 100:.4g}%'
        if lowest < reserve - ROUNDING:
            return f'fell to {lowest * 100:.4g}% after {when:.1f} s, under {wanted}'
        if self.cutoff:
            return f'cut off after {self.cutoff[0]:.1f} s ({self.cutoff[1]}), which breaks {wanted}'
        if self.totals['floor_wh']:
            return (
                f'was held up by floor_percentage, so {wanted} cannot be judged; remove the floor'
            )
        return ''

    def faults(self) -> Iterator[Notice]:
        """Yield what makes the figures wrong, which may have happened before the watch."""
        yield from (each.notice for each in self.last.faults)
        if self._may_have_missed_a_low:
            text = 'it was unheard for so long that its lowest charge may have been missed'
            yield Notice('low_point_missed', self.topic, text, 'slow the simulation')
        if not self.duration and not self.fault:
            fix = 'check that the simulation was not paused'
            yield Notice('no_time_passed', self.topic, 'it saw no time pass', fix)

    def notices(self) -> Iterator[Notice]:
        """Yield what else to know about the figures."""
        first, last, topic = self.first, self.last, self.topic
        if self.cutoff:
            text = f"{topic} cut off, and its consumers' Wh include what they then asked for"
            yield Notice('unserved_energy_counted', topic, f'{text} in vain')
        if last.refills > self.known_refills:
            text = f'{topic} had its charge raised by set_percentage'
            yield Notice('charge_raised', topic, text)
        if wh := self.totals['floor_wh']:
            text = f'{topic} had {wh:.3g} Wh made up by floor_percentage'
            yield Notice('floor_used', topic, f'{text}, so a real pack would have fallen lower')
        if self._time_scale != 1.0:
            text = (
                f'{topic} ran with time_scale {self._time_scale:g}, which '
                'multiplies the charge that the way home takes, but not the Wh'
            )
            yield Notice('ran_with_time_scale', topic, text)
        if uncounted := last.contacts - first.contacts - self.dockings:
            text = f'{topic} met a charger {number_of(uncounted, "more time")}, as in a bounce'
            fix = f'a docking counts only after {AWAY:g} s away from the dock'
            yield Notice('contact_not_counted', topic, text, fix)
        if self.has_stopped:
            text = f'{topic} stopped just before the watch did, so its figures end there'
            yield Notice('battery_stopped', topic, text)

"""One battery's figures over the span that it was watched, and the verdict on them."""

from __future__ import annotations

from typing import Any

from sim_power.config.names import by_own_name
from sim_power.core.errors import InputError, number_of, quoted
from sim_power.core.timing import ROUNDING
from sim_power.system.extras import Shed
from sim_power.system.history import AWAY
from sim_power.system.logbook import Entry, MissingInput

NEGLIGIBLE = 1e-3  # joules; rounding leaves less in the books
NEVER_SHED = Shed(0.0, 0.0, False)


def check_demands(reserve: float | None, dockings: int, prefix: str = '') -> None:
    """Refuse what no run could be judged by. `prefix` is what the names start with."""
    if reserve is not None and not 0.0 <= reserve <= 1.0:
        hint = f', so {reserve:g}% is {reserve / 100:g}' if 1.0 < reserve <= 100.0 else ''
        raise InputError(f'{prefix}reserve {reserve:g} is out of range; give 0 to 1{hint}')
    if dockings < 0:
        raise InputError(f'{prefix}dockings {quoted(dockings)} is negative; give 0 or more')


def _gain_wh(before: float, after: float) -> float:
    return (after - before) / 3600.0 if after - before > NEGLIGIBLE else 0.0


class Watched:
    """Times count from its `first` entry."""

    def __init__(self, first: Entry, duration: float) -> None:
        self.first = self.last = first
        self.wanted = duration
        self.lowest = (0.0, first.percentage)  # when, and how low
        self.cutoff = (0.0, first.cutoff) if first.cutoff else None  # the first one: when, and why
        self.fault = ''  # why it could not be followed any further
        self.has_stopped = False  # whether it gave no last word when the watch was ended
        self.known_refills = first.refills  # those that need no warning
        self._time_scale = first.time_scale  # the last that was not 1
        self._may_have_missed_a_low = False
        self._stoppages: set[MissingInput] = set()
        self._shed = {name: NEVER_SHED for name, s in first.extras.shed.items() if s.is_shed}

    @property
    def topic(self) -> str:
        return self.first.topic

    @property
    def duration(self) -> float:
        return self.last.time - self.first.time

    @property
    def dockings(self) -> int:
        return self.last.dockings - self.first.dockings

    @property
    def is_over(self) -> bool:
        return bool(self.fault) or self.duration >= self.wanted - ROUNDING

    @property
    def consumers_wh(self) -> dict[str, float]:
        sources = self.last.extras.sources
        return by_own_name({n: self._drawn_wh(n) for n in self.last.joules if n not in sources})

    @property
    def sources_wh(self) -> dict[str, float]:
        return by_own_name({name: 0.0 - self._drawn_wh(name) for name in self.last.extras.sources})

    def _drawn_wh(self, name: str) -> float:
        return (self.last.joules.get(name, 0.0) - self.first.joules.get(name, 0.0)) / 3600.0

    @property
    def packs(self) -> dict[str, dict[str, Any]]:
        return {
            name: {'final_percentage': pack.percentage, 'cutoff': pack.cutoff}
            for name, pack in self.last.extras.packs.items()
        }

    @property
    def shed(self) -> dict[str, dict[str, float]]:
        return by_own_name(
            {
                name: {'seconds': shed.seconds, 'energy_wh': shed.joules / 3600.0}
                for name, shed in self._shed.items()
            }
        )

    @property
    def turned_away_wh(self) -> float:
        return _gain_wh(self.first.extras.turned_away, self.last.extras.turned_away)

    @property
    def floor_wh(self) -> float:
        return _gain_wh(self.first.extras.floor, self.last.extras.floor)

    def add(self, entry: Entry) -> None:
        last, start = self.last, self.first.time
        if entry.node != last.node:
            self.fault = (
                f'has two batteries on it, {last.node} and {entry.node}; '
                'give each its own state_topic'
            )
        elif entry.run != last.run:
            self.fault = (
                f'was reset or restarted after {self.duration:.1f} s, so its figures end there; '
                'start watching after the reset'
            )
        if self.fault:
            return
        lows = [(low.time, low.percentage) for low in entry.lows if low.number > last.number]
        for time, percentage in [*lows, (entry.time, entry.percentage)]:
            if percentage < self.lowest[1]:
                self.lowest = (time - start, percentage)
        self._may_have_missed_a_low |= entry.forgotten > last.number
        if not self.cutoff and entry.last_cutoff and entry.cutoffs > last.cutoffs:
            self.cutoff = (entry.last_cutoff[0] - start, entry.last_cutoff[1])
        self._stoppages.update(lack for lack in entry.lacks if lack.has_stopped)
        if entry.time_scale != 1.0:
            self._time_scale = entry.time_scale
        self._add_shedding(entry)
        self.last, self.has_stopped = entry, False

    def _add_shedding(self, entry: Entry) -> None:
        """Add it up as it comes, as a battery forgets it when a shed_percentage is unset."""
        for name, now in entry.extras.shed.items():
            before = self.last.extras.shed.get(name, NEVER_SHED)
            if now.seconds < before.seconds:
                before = NEVER_SHED
            if now.is_shed or now.seconds > before.seconds:
                total = self._shed.get(name, NEVER_SHED)
                self._shed[name] = total._replace(
                    seconds=total.seconds + now.seconds - before.seconds,
                    joules=total.joules + now.joules - before.joules,
                )

    def figures(self) -> dict[str, Any]:
        fuel = by_own_name(self.last.extras.sources)
        where_any = {
            'sources_wh': self.sources_wh,
            'fuel_left_wh': {name: j / 3600.0 for name, j in fuel.items() if j is not None},
            'packs': self.packs,
            'shed': self.shed,
            'turned_away_wh': self.turned_away_wh,
            'floor_wh': self.floor_wh,
        }
        return {
            'min_percentage': self.lowest[1],
            'final_percentage': self.last.percentage,
            'dockings': self.dockings,
            'consumers_wh': self.consumers_wh,
            'docked': self.last.docked,
            'cutoff': self.cutoff[1] if self.cutoff else None,
            'cutoff_at_s': self.cutoff[0] if self.cutoff else None,
            'start_time_s': self.first.time,
            'duration_s': self.duration,
            **{key: figure for key, figure in where_any.items() if figure},
        }

    def failures(self, reserve: float | None, dockings: int) -> list[str]:
        found = [self.fault] if self.fault else []
        if reserve is not None and (broken := self._why_not_kept(reserve)):
            found.append(broken)
        if self.dockings < dockings:
            text = f'had {self.dockings} of the {dockings} dockings asked for'
            if self.first.docked:
                text += '; it was on a dock at the start, which does not count'
            found.append(text)
        return [f'{self.topic} {text}' for text in found]

    def _missing_loads(self) -> list[str]:
        last, found = self.last, []
        sources, too_little = last.extras.sources, 'may have been drained too little'
        for node, topic, has_stopped in sorted(self._stoppages.union(last.lacks)):
            doubt = 'may have got the wrong power from a source' if node in sources else too_little
            failed = 'stopped coming' if has_stopped else 'never came'
            found.append(
                f'{doubt}, as {topic} {failed} to {node}; check that topic and its publisher'
            )
        for name, joules in last.joules.items():
            shed = last.extras.shed.get(name, NEVER_SHED)
            has_cause = name in last.neighbours or name in sources or shed.is_shed or shed.joules
            if not joules and not has_cause:
                found.append(f'{too_little}, as {name} has drawn nothing; see its log')
        return found

    def _why_not_kept(self, reserve: float) -> str:
        when, lowest = self.lowest
        wanted = f'the reserve of {reserve * 100:.4g}%'
        if lowest < reserve - ROUNDING:
            return f'fell to {lowest * 100:.4g}% after {when:.1f} s, under {wanted}'
        if self.cutoff:
            return f'cut off after {self.cutoff[0]:.1f} s ({self.cutoff[1]}), which breaks {wanted}'
        if self.floor_wh:
            return (
                f'was held up by floor_percentage, so {wanted} cannot be judged; remove the floor'
            )
        if self._may_have_missed_a_low:
            return f'was unheard for too long to tell that it kept {wanted}; slow the simulation'
        return ''

    def notices(self) -> list[str]:
        """Return what makes the figures mean less than they seem to."""
        first, last, found = self.first, self.last, self._missing_loads()
        if self.cutoff:
            found.append("cut off, and its consumers' Wh include what they then asked for in vain")
        if last.refills > self.known_refills:
            found.append('had its charge raised by set_percentage, which may hide a lower one')
        if self.floor_wh:
            found.append(
                f'had {self.floor_wh:.3g} Wh made up by floor_percentage, '
                'so a real pack would have fallen lower'
            )
        if self._time_scale != 1.0:
            found.append(
                f'ran with time_scale {self._time_scale:g}, which '
                'multiplies the charge that the way home takes, but not the Wh'
            )
        if uncounted := last.contacts - first.contacts - self.dockings:
            found.append(
                f'met a charger {number_of(uncounted, "more time")}, as in a '
                f'bounce; a docking counts only after {AWAY:g} s away from the dock'
            )
        if self._may_have_missed_a_low:
            found.append('was unheard for so long that its lowest charge may have been missed')
        if self.has_stopped:
            found.append('stopped just before the watch did, so its figures end there')
        if not self.duration and not self.fault:
            found.append('saw no time pass; check that the simulation was not paused')
        return [f'{self.topic} {text}' for text in found]

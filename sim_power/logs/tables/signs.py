"""Settling which way a log's current or power flows, from its states, counters and voltage."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sim_power.core import caller
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice
from sim_power.logs.profile import Floats
from sim_power.logs.tables.choice import name_of
from sim_power.logs.tables.counters import counted
from sim_power.logs.tables.headings import CHOSEN, OWN
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.vocabulary import (
    CHARGED,
    CURRENT,
    DISCHARGED,
    LOAD,
    PERCENTAGE,
    POWER,
    STATE,
)
from sim_power.logs.voltage_signs import both_rises_and_falls, sign_by_voltage

NEGLIGIBLE = 0.005  # of the charge that passes
UNLABELLED = 0.02  # the share of it that may pass in rows whose state says no direction
CLEAR = 0.6  # how well the signs must follow a label, from -1 to 1
VOLTAGE = 'the voltage'


class Label(NamedTuple):
    """A column in which the logger says which way the charge flowed."""

    heading: str
    inflow: Floats  # at each row, in any unit
    share: float  # of the charge that passed, which it accounts for
    is_state: bool


def settle_sign(rows: Rows, load: Series, time: Floats, voltage: Floats | None) -> Floats:
    """Return a current or a power in our unit, positive while it charges the pack."""
    return _Signs(rows, load, time, voltage).settled()


class _Signs:
    def __init__(self, rows: Rows, load: Series, time: Floats, voltage: Floats | None) -> None:
        self._rows, self._load, self._time, self._voltage = rows, load, time, voltage
        self._is_current = load.column.quantity == CURRENT
        # Our own power_w is what the robot draws, whether or not its state is "charging".
        self._is_draw = not self._is_current and load.column.rank == OWN
        self._inflow = load.in_our_unit() * (1.0 if self._is_current else -1.0)
        self._passed = np.abs(self._inflow) * np.gradient(time)
        self._total = float(self._passed.sum())

    def settled(self) -> Floats:
        if not self._total:
            return self._inflow
        labels = [] if self._is_draw else self._labels()
        is_unsigned = self._passed[self._load.values < 0].sum() <= NEGLIGIBLE * self._total
        if is_unsigned and not self._is_draw:
            if label := next(filter(_says_both_ways, labels), None):
                return self._signed_by(label)
            self._check_one_way(labels)
        votes = {label.heading: vote for label in labels if (vote := self._vote(label.inflow))}
        if self._voltage is not None:
            votes[VOLTAGE] = sign_by_voltage(self._time, self._inflow, self._voltage)
        votes = {witness: vote for witness, vote in votes.items() if vote}
        return self._inflow * self._verdict(votes or self._by_percentage() or self._by_watts())

    def _labels(self) -> list[Label]:
        labels = []
        for state in self._rows.of(STATE):
            if (inflow := state.values * self._passed).any():
                share = float(np.abs(inflow).sum()) / self._total
                labels.append(Label(state.heading, inflow, share, is_state=True))
        out, into = self._rows.one(DISCHARGED), self._rows.one(CHARGED)
        if out and not np.nansum(out.values) < 0:  # one that counts down may mean either
            inflow = -counted(out.values) * out.column.factor
            # A counter that often falls is the net charge, and says nothing by moving.
            is_net = (np.diff(np.abs(out.values)) < 0).sum() > 0.1 * np.count_nonzero(inflow)
            if into:
                inflow += counted(into.values) * into.column.factor
            if inflow.any() and (into or not is_net):
                share = float(np.abs(inflow).sum()) * 3600.0 / self._total
                labels.append(Label(out.heading, inflow, 1.0 if into else share, is_state=False))
        return labels

    def _signed_by(self, label: Label) -> Floats:
        text = f'{self._load.heading} has no sign; it is taken from {label.heading}'
        self._rows.warn(Notice('sign_inferred', self._rows.source, text))
        said = np.flatnonzero(label.inflow)
        # A counter tells of the interval before its row, so a row looks to the next count.
        following = said.searchsorted(np.arange(len(label.inflow))).clip(max=len(said) - 1)
        signed: Floats = np.abs(self._inflow) * np.sign(label.inflow[said[following]])
        return signed

    def _check_one_way(self, labels: list[Label]) -> None:
        """Refuse a column that is never negative, if it seems to flow both ways."""
        if any(label.share >= (1 - UNLABELLED if label.is_state else 0.8) for label in labels):
            return
        reasons = [
            f'{label.heading} says that only some rows charge'
            for label in labels
            if label.is_state and label.inflow.clip(min=0).sum() > NEGLIGIBLE * self._total
        ]
        power = self._rows.one(POWER)
        if self._is_current and power and _flows_both_ways(np.nan_to_num(power.values), UNLABELLED):
            reasons.append(f'{power.heading} has both signs')
        size, voltage = np.abs(self._inflow), self._voltage
        is_open = self._load.column.factor > 0  # a discharge_current says what it holds
        if is_open and voltage is not None and both_rises_and_falls(self._time, size, voltage):
            reasons.append('the voltage both rises and falls under it')
        is_said = self._load.column.rank == CHOSEN and not is_open
        if not reasons or is_said or STATE in self._rows.named:
            return
        problem = f'{self._load.heading} may have no sign, as {reasons[0]}'
        flag = caller.column('state', 'HEADING')
        raise InputError(
            f'{self._rows.place}: {problem}; give {flag} for a column that says C or D in each '
            f'row, or {self._flag(True)} if it only discharges, or {caller.column(STATE, "")} if '
            'it only charges'
        )

    def _vote(self, inflow: Floats) -> int:
        flowing = np.abs(inflow) @ (self._inflow != 0)
        agreement = float(inflow @ np.sign(self._inflow) / flowing) if flowing else 0.0
        return int(np.sign(agreement)) if abs(agreement) > CLEAR else 0

    def _by_percentage(self) -> dict[str, int]:
        gauge, net = self._rows.one(PERCENTAGE), self._net()
        if not gauge or abs(net) < 0.5 * self._total:
            return {}
        known = gauge.values[gauge.values >= 0]
        change = known[-1] - known[0] if len(known) else 0.0
        if not change or abs(change) <= max(0.01 * known.max(), np.ptp(known) / 2):
            return {}
        return {gauge.heading: int(np.sign(change * net))}

    def _by_watts(self) -> dict[str, int]:
        """A load in watts is positive, but a cycler's, beside its voltage, is signed either way."""
        for watts in self._rows.of(POWER, LOAD) if self._is_current else ():
            drawn = np.nan_to_num(watts.in_our_unit()) * np.gradient(self._time)
            is_load = watts.column.rank < 0 or self._rows.one('voltage_v') is None
            if is_load and drawn.sum() > 0 and (vote := self._vote(-drawn)):
                return {watts.heading: vote}
        return {}

    def _net(self) -> float:
        return float(self._passed @ np.sign(self._inflow))

    def _verdict(self, votes: dict[str, int]) -> int:
        """Return -1 if the column runs the other way from what its name says."""
        rows, load = self._rows, self._load
        as_named = (load.column.factor < 0) == self._is_current  # positive is a discharge
        is_denied = set(votes.values()) == {-1}
        if load.column.rank == CHOSEN and is_denied and load.column.factor < 0:
            raise InputError(
                f'{rows.place}: {load.heading} has the other sign, by {" and ".join(votes)}; give '
                f'{self._flag(not as_named)}, or leave out what speaks against it'
            )
        # Our plain name for a column is often given for its unit alone.
        if load.column.rank == CHOSEN and not is_denied:
            sign = 1
        elif not votes:
            self._check_a_charge(as_named)
            return 1
        else:
            # The logger knows its own convention, even where a poor sensor hides it in the voltage.
            said = {vote for witness, vote in votes.items() if witness != VOLTAGE}
            if len(said) > 1:
                raise InputError(
                    f'{rows.place}: the sign of {load.heading} is unclear, as '
                    f'{" and ".join(votes)} disagree; give {self._either()}'
                )
            sign = said.pop() if said else votes[VOLTAGE]
        is_positive = as_named == (sign > 0)
        reading = f'{"positive" if is_positive else "negative"} while discharging'
        # Only our own name for a current promises a sign, and most loggers count what is drawn.
        if sign < 0 and not (self._is_current and is_positive and load.column.rank > OWN):
            what = 'current' if self._is_current else 'power'
            shown = ' and '.join(witness for witness, vote in votes.items() if vote < 0)
            text = f"the {what}'s sign is reversed: {load.heading} is read as {reading}, by {shown}"
            rows.warn(Notice('sign_reversed', rows.source, text))
        elif list(votes) == [VOLTAGE] and load.column.rank > OWN and sign * self._net() > 0:
            text = f'{load.heading} is read as {reading}, so as a charge, by the voltage'
            rows.warn(Notice('sign_inferred', rows.source, text))
        return sign

    def _check_a_charge(self, as_named: bool) -> None:
        """Most logs drain a pack, so one that fills it on its heading's word alone is suspect."""
        load, charging = self._load, (1.0 + self._net() / self._total) / 2.0
        is_open = self._is_current and load.column.rank != OWN and not as_named
        problem = f'nothing shows the sign of {load.heading}'
        docked = self._rows.one('docked')
        if charging > (0.25 if is_open else 0.75) and not (docked and docked.values.all()):
            raise InputError(f'{self._rows.place}: {problem}; give {self._either()}')
        if is_open and self._rows.one('voltage_v'):
            fix = f'for the other sign, give {self._flag(not as_named)}'
            text = f'{problem}, so it is read as a discharge'
            self._rows.warn(Notice('discharge_assumed', self._rows.source, text, fix))

    def _flag(self, discharges_when_positive: bool) -> str:
        column = self._load.column
        return column.flag(name_of(column, negated=discharges_when_positive == self._is_current))

    def _either(self) -> str:
        return (
            f'{self._flag(True)} if it is positive while discharging, or {self._flag(False)} '
            'if it is negative then'
        )


def _says_both_ways(label: Label) -> bool:
    least = 0.0 if label.is_state else NEGLIGIBLE
    return label.share >= 1 - UNLABELLED and _flows_both_ways(label.inflow, least)


def _flows_both_ways(inflow: Floats, least_share: float) -> bool:
    into, out = inflow.clip(min=0).sum(), -inflow.clip(max=0).sum()
    return bool(min(into, out) > least_share * (into + out))

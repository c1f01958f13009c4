"""Settling which way a log's current or power flows, from its states, counters and voltage."""

from __future__ import annotations

import numpy as np

from sim_power.errors import InputError
from sim_power.logs.profile import Floats
from sim_power.logs.tables.choice import name_of
from sim_power.logs.tables.counters import counted
from sim_power.logs.tables.headings import CHOSEN, OWN
from sim_power.logs.tables.series import Rows, Series
from sim_power.logs.tables.vocabulary import CHARGED, CURRENT, DISCHARGED, PERCENTAGE, STATE
from sim_power.logs.voltage_signs import both_rises_and_falls, sign_by_voltage

NEGLIGIBLE = 0.005  # of the charge that passes
UNLABELLED = 0.02  # the share of it that may pass in rows which say no direction
CLEAR = 0.6  # how well the signs must follow a witness, from -1 to 1


def settle_sign(rows: Rows, load: Series, time: Floats, voltage: Floats | None) -> Floats:
    """Return a current or a power in our unit, positive while it charges the pack."""
    return _Signs(rows, load, time, voltage).settled()


class _Signs:
    def __init__(self, rows: Rows, load: Series, time: Floats, voltage: Floats | None) -> None:
        self._rows, self._load, self._time, self._voltage = rows, load, time, voltage
        self._is_current = load.column.quantity == CURRENT
        self._inflow = load.in_our_unit() * (1.0 if self._is_current else -1.0)
        self._passed = np.abs(self._inflow) * np.gradient(time)
        self._total = float(self._passed.sum())

    def settled(self) -> Floats:
        if not self._total:
            return self._inflow
        witnesses = self._witnesses()
        if self._passed[self._load.values < 0].sum() <= NEGLIGIBLE * self._total and (
            (signed := self._unsigned(witnesses)) is not None
        ):
            return signed
        votes = {heading: vote for heading, flow in witnesses.items() if (vote := self._vote(flow))}
        if self._voltage is not None and (
            vote := sign_by_voltage(self._time, self._inflow, self._voltage)
        ):
            votes['the voltage'] = vote
        return self._inflow * self._verdict(votes or self._by_percentage())

    def _witnesses(self) -> dict[str, Floats]:
        """Return the charge that each state or counter says flowed in at each row, by heading."""
        rows, column = self._rows, self._load.column
        # Beside a power_w, a state such as "charging" says what the robot does, not the sign.
        if not self._is_current and column.rank == OWN:
            return {}
        found = {s.heading: s.values * self._passed for s in rows.of(STATE) if s.values.any()}
        if out := rows.one(DISCHARGED):
            into = rows.one(CHARGED)
            flow = -counted(out.values) * out.column.factor
            if into:
                flow += counted(into.values) * into.column.factor
            # A lone counter that falls again is the net charge, and says nothing by moving.
            if flow.any() and (into or (np.diff(out.values) < 0).sum() < 0.1 * (flow != 0).sum()):
                found[out.heading] = flow
        return found

    def _unsigned(self, witnesses: dict[str, Floats]) -> Floats | None:
        """Give signs to a column that is never negative, if it flows both ways."""
        states = {series.heading for series in self._rows.of(STATE)}
        for heading, flow in witnesses.items():
            into, out = float(flow.clip(min=0).sum()), float(-flow.clip(max=0).sum())
            is_whole = heading not in states or into + out >= (1 - UNLABELLED) * self._total
            if is_whole and min(into, out) > 0 and (heading in states or _both(into, out)):
                self._rows.warn(f'{self._load.heading} has no sign; it is taken from {heading}')
                said = np.flatnonzero(flow)
                # A counter tells of the interval before its row, so a row looks to the next count.
                following = said[said.searchsorted(np.arange(len(flow))).clip(max=len(said) - 1)]
                return np.abs(self._inflow) * np.sign(flow[following])
            if heading in states and is_whole:
                return None
            if heading in states and into > NEGLIGIBLE * self._total:
                self._doubt_unsigned(f'{heading} says that only some rows charge')
        is_load = not self._is_current and self._load.column.rank == OWN
        if self._voltage is None or is_load:
            return None
        if both_rises_and_falls(self._time, np.abs(self._inflow), self._voltage):
            self._doubt_unsigned('the voltage both rises and falls under it')
        return None

    def _doubt_unsigned(self, reason: str) -> None:
        doubt = f'{self._load.heading} may have no sign, as {reason}'
        fix = 'give --column state=HEADING for a column that says C or D in each row'
        if self._load.column.rank != CHOSEN:
            raise InputError(
                f'{self._rows.place}: {doubt}; {fix}, or if it only discharges, '
                f'{self._flag(discharges_when_positive=True)}'
            )
        self._rows.warn(f'{doubt}; if so, {fix}')

    def _vote(self, flow: Floats) -> int:
        flowing = np.abs(flow) @ (self._inflow != 0)
        agreement = float(flow @ np.sign(self._inflow) / flowing) if flowing else 0.0
        return int(np.sign(agreement)) if abs(agreement) > CLEAR else 0

    def _by_percentage(self) -> dict[str, int]:
        gauge, net = self._rows.one(PERCENTAGE), self._net()
        if not gauge or abs(net) < 0.5 * self._total:
            return {}
        known = gauge.values[gauge.values >= 0]
        if len(known) < 2 or abs(known[-1] - known[0]) <= max(
            0.01 * known.max(), np.ptp(known) / 2
        ):
            return {}
        return {gauge.heading: int(np.sign((known[-1] - known[0]) * net))}

    def _net(self) -> float:
        return float(self._passed @ np.sign(self._inflow))

    def _verdict(self, votes: dict[str, int]) -> float:
        """Return -1 if the column runs the other way from what its name says."""
        rows, load = self._rows, self._load
        against = ' and '.join(witness for witness, vote in votes.items() if vote < 0)
        as_named = (load.column.factor < 0) == self._is_current  # positive is a discharge
        named, other = self._flag(as_named), self._flag(not as_named)
        turned = f'{"negative" if as_named else "positive"} while discharging'
        if load.column.rank == CHOSEN:
            if against:
                rows.warn(
                    f'{load.heading} is read as --column says, but by {against} it is {turned}; '
                    f'if so, give {other}'
                )
            return 1.0
        if against and max(votes.values()) > 0:
            raise InputError(
                f'{rows.place}: the sign of {load.heading} is unclear, as {against} and '
                f'{max(votes, key=votes.__getitem__)} disagree; give {self._either()}'
            )
        if against:
            what = 'current' if self._is_current else 'power'
            rows.warn(
                f"the {what}'s sign is reversed: by {against}, {load.heading} is {turned}, "
                'and it is read so'
            )
            return -1.0
        if not votes and self._net() > 0:
            doubt = f'nothing shows whether {load.heading} charges or discharges'
            if self._is_current and load.column.rank != OWN and not as_named:
                raise InputError(f'{rows.place}: {doubt}; give {self._either()}')
            rows.warn(
                f'{doubt}; it is read as a charge on the whole, so if it is a discharge, give '
                f'{other}, and to confirm it, {named}'
            )
        return 1.0

    def _flag(self, discharges_when_positive: bool) -> str:
        column = self._load.column
        return column.flag(name_of(column, negated=discharges_when_positive == self._is_current))

    def _either(self) -> str:
        return (
            f'{self._flag(True)} if it is positive while discharging, or {self._flag(False)} '
            'if it is negative then'
        )


def _both(into: float, out: float) -> bool:
    return min(into, out) > NEGLIGIBLE * (into + out)

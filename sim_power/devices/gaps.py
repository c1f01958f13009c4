"""How long a message holds where no timeout is stated, and what a stream's gaps may hide.

docs/time.md has the rule.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from sim_power.core.notices import Notice
from sim_power.core.timing import ROUNDING

TOLERATED = 0.015  # of the energy
BRIDGED, BRIDGED_PERIODS = 1.0, 3.5  # s, or periods, that may pass between two messages
LONGEST_PERIOD = 10.0  # s
SHORTEST_COMMAND = 0.1  # s
TOGETHER = 0.04  # s within which messages count as one, as those of several publishers
ALIKE = 0.6  # the ratio of two intervals that are one period
MEMORY = 0.25  # the weight of the latest interval in the period
SPREADS = 2.0  # standard deviations of the error that lost messages leave
SHORTEST_RUN = 10.0  # s of a load against which a gap is weighed, at least

# Told of watts that were drawn after all: from when, and until when.
Fill = Callable[[float, float, float], None]


class Gap(NamedTuple):
    """An interval that is the stream's new period if the next is like it, and else a loss."""

    interval: float
    lapsed: float  # when the demand before it ended
    end: float
    unbilled: float  # watts from then on
    hidden: float  # joules
    is_first: bool = False  # so that it was taken for the period, and billed at once


class Gaps:
    """Follows the period of one input. Watts are those over the idle power."""

    def __init__(self, is_state: bool, fill: Fill | None) -> None:
        """A stream that `is_state` should never stop, whereas commands come and go.

        There is nothing to `fill` where each message measures the energy since the last.
        """
        self._is_state, self._fill = is_state, fill
        self._shortest = self.hold = BRIDGED if is_state else SHORTEST_COMMAND
        self.period = 0.0  # until it is known
        self.patience = LONGEST_PERIOD  # the longest interval that is no gap
        self._counted = self._hidden = self._hidden_squares = self._longest = self._most = 0.0
        self._change = 0.0  # the mean square by which the watts change in a period
        self._open: Gap | None = None
        self.interrupt()

    def interrupt(self) -> None:
        """Take it that no message has come yet, and keep the period."""
        self._heard = self._beat = math.nan
        self._watts = 0.0

    def note(self, time: float, before: float, after: float) -> None:
        """Take a message, with the watts that the last one left and with its own."""
        heard, interval = self._heard, time - self._beat
        self._heard, self._watts = time, after
        if math.isnan(interval):
            self._beat = time
            return
        if interval < TOGETHER:
            return
        self._beat, lapsed = time, min(heard + self.hold, time)
        if self._open:
            self._close(self._open, interval)
        if interval <= self.patience + ROUNDING:
            self._bridge(interval, lapsed, before, after)
        else:
            watts = max(abs(before), abs(after) * self._is_state)
            self._counted += abs(before) * (lapsed - heard)
            self._open = Gap(interval, lapsed, time, before, watts * (interval - self.period))
            if interval > LONGEST_PERIOD + ROUNDING:
                self._close(self._open, 0.0)

    def _bridge(self, interval: float, lapsed: float, before: float, after: float) -> None:
        time, period, change = self._heard, self.period, (after - before) ** 2
        if self._fill and before and time - lapsed > ROUNDING:
            self._fill(lapsed, time, before)
        self._counted += abs(before) * interval
        self._most = max(self._most, abs(before))
        if not period:
            if interval > BRIDGED + ROUNDING:
                self._open = Gap(interval, time, time, 0.0, abs(before) * interval, True)
            self._set_period(interval)
            return
        missed = interval - period
        if self._fill and missed > period / 2.0 and (before or self._is_state):
            # The load may have changed at any moment in it, and such errors partly cancel.
            self._hidden_squares += max(change, self._change * missed / period) * missed**2
            self._longest = max(self._longest, interval)
        self._change += MEMORY * min(period, 1.0) * (change - self._change)
        self._set_period(period + MEMORY * missed)

    def _close(self, gap: Gap, next_interval: float) -> None:
        self._open = None
        if ALIKE * gap.interval <= next_interval <= min(gap.interval / ALIKE, LONGEST_PERIOD):
            if self._fill and gap.unbilled:
                self._fill(gap.lapsed, gap.end, gap.unbilled)
            self._counted += abs(gap.unbilled) * (gap.end - gap.lapsed)
            self._set_period(gap.interval)
            return
        if gap.is_first:
            if next_interval > gap.interval:
                return
            self._set_period(next_interval)
        if gap.hidden:
            self._hidden += gap.hidden
            self._longest = max(self._longest, gap.interval)

    def _set_period(self, period: float) -> None:
        self.period, self.hold = period, max(period, self._shortest)
        self.patience = max(BRIDGED, BRIDGED_PERIODS * period)

    def fault(self, now: float, topic: str, has_ended: bool) -> Notice | None:
        """Return the fault, if the gaps up to `now` may hide a part of the energy that matters."""
        hidden, longest = self._hidden + SPREADS * math.sqrt(self._hidden_squares), self._longest
        silence, gap = now - self._heard, self._open
        waited = BRIDGED if has_ended else LONGEST_PERIOD
        if gap and not gap.is_first and (has_ended or ALIKE * silence > gap.interval):
            hidden, longest = hidden + gap.hidden, max(longest, gap.interval)
        elif not (self.period or self._is_state) and silence > waited + ROUNDING:
            hidden, longest = abs(self._watts) * silence, silence  # a single command
        if hidden <= TOLERATED * max(self._counted, SHORTEST_RUN * self._most):
            return None
        text = (
            f'no message came for up to {longest:.3g} s, which hides what was drawn: '
            f'{hidden / (hidden + self._counted):.1%} of its energy is in doubt'
        )
        fix = (
            f'publish it steadily, or set input_timeout to {math.ceil(1.5 * longest)}.0 if the '
            f'last message held, or to {self.patience:.1f} if the robot stood idle'
            if self._is_state
            else 'end each move with a zero, or set command_duration to the time for which the '
            'controller obeys a command: 0.0 if it does until the next'
        )
        return Notice('messages_too_far_apart', topic, text, fix)

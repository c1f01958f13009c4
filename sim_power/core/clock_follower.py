"""Telling a world reset from a second, late or jittering clock, for running nodes and for bags.

A tick does not say who sent it. So the clock follows the latest time that it has heard, and a tick
that falls far behind that is only suspect: it was a reset if the old run then stays silent.
"""

from __future__ import annotations

from sim_power.core.notices import Notice
from sim_power.core.timing import LEFTOVERS, SECOND, WITNESSES, ClockHistory

JITTER = (
    1.0  # s that a tick may fall behind and not be suspect, or half of the time if that is less
)
LEAST_RESET = 0.1  # s
PATIENCE = SECOND // 4  # of wall time for the old run to go on, or three of its intervals


class ClockFollower(ClockHistory):
    """`jitter` replaces JITTER, and a reset takes `witnesses` ticks of the new run."""

    def __init__(self, jitter: float = JITTER, witnesses: int = 1) -> None:
        super().__init__()
        self.lag = 0.0  # how far behind a second clock is, while there is one
        self._jitter, self._witnesses = jitter, witnesses
        self._led = self._interval = 0  # when a tick last reached `now`, and the wait before it
        self._fall = 0.0  # the furthest that a tick has been behind since then
        self._fell = 0  # when one was last behind
        self._suspects: list[tuple[int, float]] = []  # the ticks since what may be a reset
        self._climbed = 0.0  # how far they have risen without a leap
        self._leftovers_until = 0

    @property
    def may_have_reset(self) -> bool:
        return bool(self._suspects)

    def is_known_at(self, wall: int) -> bool:
        return wall <= self.polled and not (self._suspects and wall >= self._suspects[0][0])

    def tick(self, wall: int, time: float) -> None:
        if self._suspects:
            self.settle(wall)
        if not self.epoch:
            self._begin(wall, time)
        elif wall <= self._leftovers_until and self._is_left_over(time):
            self._leftovers_until = wall + LEFTOVERS
        elif time < self.now:
            self._fall_behind(wall, time)
        elif self._suspects and self._has_run_again(time):
            self._reset(wall)
            self.tick(wall, time)
        else:
            if self._has_come_back(wall, time):
                self.lag, self._fell = time - self.now, wall
            elif self._fall:
                self._note_second_clock(wall, time)
            elif self.lag and wall - self._fell > LEFTOVERS:
                self.lag = 0.0
            self._led, self._interval = wall, wall - self._led
            if time > self.now:
                self.advance(wall, time)

    def settle(self, wall: int) -> None:
        """Take the suspect ticks for a reset if the old run has stayed silent up to `wall`."""
        if len(self._suspects) >= self._witnesses:
            patience = min(max(PATIENCE, 3 * self._interval), LEFTOVERS)
            if wall - max(self._suspects[0][0], self._led) > patience:
                self._reset(wall)

    def _margin(self, time: float) -> float:
        return max(min(self._jitter, time / 2.0), LEAST_RESET)

    def _fall_behind(self, wall: int, time: float) -> None:
        fall, margin = self.now - time, self._margin(self.now)
        self._fall, self._fell = max(self._fall, fall), wall
        if self._suspects:
            self._suspects.append((wall, time))
            if time - self._climbed <= self._fall / 2.0:
                self._climbed = max(self._climbed, time)
        # A second clock that is left alone, and still far behind, is the only one now.
        elif fall > margin + (self.lag if wall - self._led < LEFTOVERS else 0.0):
            self._suspects, self._climbed = [(wall, time)], time

    def _has_run_again(self, time: float) -> bool:
        """Tell whether a fast run from near zero has caught up with the old one."""
        return self._fall > self.now / 2.0 and time - self._climbed <= self._fall / 2.0

    def _has_come_back(self, wall: int, time: float) -> bool:
        """Tell whether the run before a reset goes on after all, on a clock that ticks rarely."""
        if self.epoch == 1 or wall - self.reset > LEFTOVERS or len(self.times) <= WITNESSES:
            return False
        fall, leap = self.ended - self.start, time - self.now
        return time > self.ended and abs(leap - fall) <= min(self._jitter, fall / 2.0)

    def _note_second_clock(self, wall: int, time: float) -> None:
        """The old run goes on. If it only repeats itself, it may yet follow a reset."""
        if self._suspects and time == self.now and wall - self._suspects[0][0] < LEFTOVERS:
            return
        # It grows by steps, so that one stray tick cannot hide the next reset.
        self.lag = max(self.lag, min(self._fall, 2.0 * self.lag + self._jitter))
        self._fall, self._suspects = 0.0, []

    def _is_left_over(self, time: float) -> bool:
        """Tell whether a tick is of a second clock that has not seen the reset yet."""
        margin = self._margin(self.ended)
        is_near_the_end = self.ended - self.lag - margin <= time <= self.ended + margin
        return is_near_the_end and time - self.now > margin + 2.0 * self.step_at(self.moved)

    def _reset(self, wall: int) -> None:
        (first, *rest), self._suspects = self._suspects, []
        self._begin(*first)
        self._leftovers_until = wall + (LEFTOVERS if self.lag else 0)
        for tick in rest:
            self.tick(*tick)

    def _begin(self, wall: int, time: float) -> None:
        self.restart(wall, time)
        self._led, self._interval, self._fall = wall, 0, 0.0


def second_clock_notice(lag: float) -> Notice:
    return Notice(
        'second_clock',
        '/clock',
        f'steps back by {lag:.2g} s and then goes on, as it does with two publishers, so only its '
        'latest time is followed',
        'publish or bridge /clock once',
    )

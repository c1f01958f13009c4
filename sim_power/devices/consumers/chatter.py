"""Noticing an energy that zigzags from message to message, as each swing is paid for."""

from __future__ import annotations

from collections.abc import Callable

from sim_power.devices.gaps import TOLERATED

SHORT_RUN = 2  # messages in one direction, where real motion takes more
LEAST_SWINGS = 10
LEAST_JOULES = 1.0


class Chatter:
    """Weighs the changes that were undone at once against all that was counted. It warns once."""

    def __init__(self, topic: str, warn: Callable[[str], None]) -> None:
        self._topic, self._warn = topic, warn
        self._counted = self._undone = self._last = 0.0
        self._run = self._swings = 0
        self._has_warned = False

    def note(self, gained: float, lost_to_friction: float) -> None:
        """Take the joules of the step from one message to the next."""
        self._counted += abs(gained) + lost_to_friction
        if gained * self._last < 0.0:
            if self._run <= SHORT_RUN:
                self._undone += 2.0 * min(abs(gained), abs(self._last))
                self._swings += 1
                self._judge()
            self._run = 0
        self._last, self._run = gained or self._last, self._run + 1

    def _judge(self) -> None:
        is_much = self._undone > max(TOLERATED * self._counted, LEAST_JOULES)
        if is_much and self._swings >= LEAST_SWINGS and not self._has_warned:
            self._has_warned = True
            self._warn(
                f'the speed or height on {self._topic} goes up and down from one message to the '
                'next, and each swing draws power, so the energy may be too high; use a topic with '
                'one publisher, little noise and steady stamps, such as ground truth'
            )

"""Writing notices to a node's or a launch's log, and keeping their repeats out of it."""

from __future__ import annotations

import math
import time
from typing import Any

from sim_power.core.errors import printable
from sim_power.core.notices import Notice

PERIOD = 10.0  # s of wall time


def log_notice(logger: Any, notice: Notice) -> None:
    line = f'{printable(notice)} [{notice.code}]'
    # rclpy refuses two severities from one line of code.
    if notice.is_fault:
        logger.error(line)
    else:
        logger.warning(line)


class Throttle:
    def __init__(self) -> None:
        self._passed: dict[object, float] = {}

    def passes(self, notice: Notice) -> bool:
        """Tell whether none that differs only in its figures has passed just now."""
        key, now = notice.key, time.monotonic()
        if now - self._passed.get(key, -math.inf) < PERIOD:
            return False
        if len(self._passed) > 1000:
            self._passed.clear()
        self._passed[key] = now
        return True

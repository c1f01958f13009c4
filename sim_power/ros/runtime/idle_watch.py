"""Sparing the loop the inputs on which nothing has ever come, which are most of a fleet's."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any

from sim_power.ros.runtime.dds import Alarm, Reader, Waiter


class IdleWatch:
    """Marks readers as idle, and sleeps on them in a thread until each has its first message."""

    def __init__(self, context: Any, lock: Any, readers: Iterable[Reader]) -> None:
        self._context, self._lock, self._readers = context, lock, list(readers)
        self._alarm, self._is_done = Alarm(context), False
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> None:
        for reader in self._readers:
            reader.is_idle, reader.on_close = True, self._alarm.ring
        self._thread.start()

    def __exit__(self, *error: object) -> None:
        self._is_done = True
        self._alarm.ring()
        self._thread.join()
        self._alarm.close()

    def _watch(self) -> None:
        try:
            while not self._is_done:
                with self._lock:
                    idle = [reader for reader in self._readers if reader.is_idle]
                    waiter = Waiter(self._context, idle, self._alarm)
                for reader in waiter.wait(None):
                    reader.is_idle = False
        finally:
            for reader in self._readers:
                reader.is_idle, reader.on_close = False, None

"""What a process does when it is told to end. Entry points import this before anything heavy."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

STOPS = (signal.SIGINT, signal.SIGTERM)


def on_signals(action: Callable[[int], object], *numbers: int) -> dict[int, Any]:
    """Call `action` with the number of each of these signals. Return the handlers until now."""
    return {number: signal.signal(number, lambda got, frame: action(got)) for number in numbers}


@contextmanager
def stop_signals(ignore_afterwards: bool = False) -> Iterator[list[int]]:
    """Collect SIGINT and SIGTERM in a list, as an exception raised by one could land inside DDS."""
    signals: list[int] = []
    before = on_signals(signals.append, *STOPS)
    try:
        yield signals
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_IGN if ignore_afterwards else handler)


@contextmanager
def before_termination(tidy: Callable[[], None]) -> Iterator[None]:
    """Call `tidy` before SIGTERM or SIGHUP ends the process."""

    def terminate(number: int) -> None:
        # An exception would do the same, unless it landed in a finalizer or in the clean-up itself.
        tidy()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # One that is ignored, as under nohup, or that has a handler, stays so.
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    on_signals(terminate, *fatal)
    ours = {number: signal.getsignal(number) for number in fatal}
    try:
        yield
    finally:
        for number in fatal:
            if signal.getsignal(number) is ours[number]:
                signal.signal(number, signal.SIG_DFL)

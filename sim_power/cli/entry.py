"""The entry points of the ROS executables: `power_system`, and one named after each kind.

It imports nothing heavy, so that Ctrl-C during start-up meets a handler and not a traceback.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from sim_power.core.signals import STOPS, on_signals


def __getattr__(name: str) -> Callable[[], int]:
    if name.startswith('_'):
        raise AttributeError(name)

    def start() -> int:
        on_signals(lambda number: os._exit(0), *STOPS)
        if name == 'power_system':
            from sim_power.cli.main import main

            return main(['run', *sys.argv[1:]])
        from sim_power.cli.executables import run_kind

        return run_kind(name)

    return start

"""`python -m sim_power.demo`: the demo's robot on this machine's ROS graph, until Ctrl-C.

It stands in for a user's simulation in the example test.
"""

from __future__ import annotations

import signal

from sim_power.demo.run import serve_scenario
from sim_power.demo.scenario import one_robot

SPEED = 20.0

if __name__ == '__main__':
    signals: list[int] = []
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda number, frame: signals.append(number))
    serve_scenario(one_robot(), SPEED, until=lambda: bool(signals))

"""`python -m sim_power.demo`: the demo's robot on this machine's ROS graph, until Ctrl-C.

It stands in for a user's simulation in the example test.
"""

from __future__ import annotations

from sim_power.core.signals import stop_signals
from sim_power.demo.run import serve_scenario
from sim_power.demo.scenario import one_robot

SPEED = 20.0

if __name__ == '__main__':
    with stop_signals() as signals:
        serve_scenario(one_robot(), SPEED, until=lambda: bool(signals))

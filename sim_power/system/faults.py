"""What a node with faults tells the batteries and watchers in other processes."""

from __future__ import annotations

import json
from dataclasses import astuple
from typing import NamedTuple

from sim_power.core.notices import Notice
from sim_power.core.silence import Wait
from sim_power.system.private_json import decode

TOPIC = '/power_faults'
# An environment variable with the faults that a launch file has found, and logged.
LAUNCH_FAULTS = 'SIM_POWER_LAUNCH_FAULTS'
STALE = 5.0  # s of wall time after which a node that has not repeated its waits is gone


class FaultReport(NamedTuple):
    """A node repeats it while it has any fault."""

    node: str
    scope: str  # its bus, or else its namespace
    run: str  # changes whenever the node starts afresh
    faults: list[Notice]  # those that stay
    waits: list[Wait]
    is_reset: bool = False  # sent back by a battery that was reset, to have the node start afresh

    def encode(self) -> str:
        return json.dumps(self, default=astuple)

    @staticmethod
    def decode(text: str) -> FaultReport:
        report: FaultReport = decode(FaultReport, text)
        return report

    @property
    def all(self) -> list[Wait]:
        return [*map(Wait, self.faults), *self.waits]

"""The base classes of a user's own consumer and source, which are also executables."""

from __future__ import annotations

from abc import ABC
from typing import Any

from sim_power.devices.consumers.base import BaseConsumer, C
from sim_power.devices.sources.base import BaseSource, S


class Executable:
    @classmethod
    def main(cls: Any) -> int:
        """Run it as a ROS executable, and return its exit code."""
        from sim_power.cli.executables import run_consumer

        return run_consumer(cls)


class Consumer(BaseConsumer[C], Executable, ABC):
    """Turns messages into the watts that it draws. See docs/writing_a_consumer.md."""


class Source(BaseSource[S], Executable, ABC):
    """Turns messages into the watts that it delivers. See docs/writing_a_consumer.md."""

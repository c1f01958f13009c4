"""Noticing joints whose torque is not reported, which hides the cost of holding still."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from sim_power.devices.consumers.joints import PATIENCE


class TorqueCheck:
    """Warns once of each joint whose torque stays missing, or has never been other than zero."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._loaded: set[str] = set()  # the joints that have reported a torque other than zero
        self._lacking_since: dict[str, float] = {}
        self._named: set[str] = set()

    def look(self, torques: Mapping[str, float | None], time: float) -> None:
        overdue = []
        for name, torque in torques.items():
            if torque:
                self._loaded.add(name)
            if torque is not None and name in self._loaded:
                self._lacking_since.pop(name, None)
            elif name not in self._named:
                since = self._lacking_since.setdefault(name, time)
                if time - since >= PATIENCE - 1e-6:
                    overdue.append(name)
        if overdue:
            self._named.update(overdue)
            self._warn(
                f'the torque of {", ".join(overdue)} is missing or always zero, so holding still '
                'costs nothing there; if there is a load, publish the effort or use wrench_topics, '
                'and list only the joints that have a motor in joints'
            )

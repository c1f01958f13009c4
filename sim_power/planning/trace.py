"""How the packs, the sources and the shed consumers of a run fared over time."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np

from sim_power.battery import cutoffs
from sim_power.battery.model import Battery
from sim_power.logs.profile import Floats
from sim_power.system.switchboard import Switch

PACK_COLUMNS = ('percentage', 'current', 'cell_temperature')


class Trace:
    def __init__(
        self, packs: Mapping[str, Battery[Any, Any]], switches: Mapping[str, Switch]
    ) -> None:
        self._packs, self._switches = packs, switches
        self.sources = [name for name, switch in switches.items() if switch.terms.is_source]
        self.pack_names = list(packs)
        self._rows = array('d')
        self.shown = ''  # the pack that the result is about
        self.moves = 0  # of all switches
        self.trips: dict[str, tuple[float, str]] = {}  # by pack, its first: the seconds and why
        # By consumer, the seconds at which it went off, on again, off again and so on.
        self.shed: dict[str, list[float]] = {n: [] for n in switches if n not in self.sources}

    def note(self, seconds: float) -> None:
        self._rows.append(seconds)
        self._rows.extend(0.0 - self._switches[name].watts for name in self.sources)
        for name, pack in self._packs.items():
            if pack.cutoff in cutoffs.TRIPS:
                self.trips.setdefault(name, (seconds, pack.cutoff))
            self._rows.extend(getattr(pack.state, column) for column in PACK_COLUMNS)
        for name, moves in self.shed.items():
            if self._switches[name].is_on == len(moves) % 2:
                moves.append(seconds)

    def count_move(self, name: str, switch: Switch) -> None:
        self.moves += 1

    def _column(self, index: int) -> Floats:
        width = 1 + len(self.sources) + len(PACK_COLUMNS) * len(self._packs)
        return np.frombuffer(self._rows)[index::width]

    @property
    def seconds(self) -> Floats:
        return self._column(0)

    def source_watts(self, name: str) -> Floats:
        return self._column(1 + self.sources.index(name))

    def of_pack(self, name: str, column: str) -> Floats:
        first = 1 + len(self.sources) + len(PACK_COLUMNS) * self.pack_names.index(name)
        return self._column(first + PACK_COLUMNS.index(column))

"""How the packs and the sources of a run fared over time, for its picture."""

from __future__ import annotations

from array import array

import numpy as np

from sim_power.logs.profile import Floats
from sim_power.system.bus import PowerBus


class Trace:
    def __init__(self, bus: PowerBus, shown: str) -> None:
        self._bus = bus
        self.shown = shown  # the pack that the result is about
        self.sources = [name for name in bus.switches if bus.is_source(name)]
        self.pack_names = list(bus.battery.packs)
        self._rows = array('d')

    def note(self) -> None:
        bus, rows = self._bus, self._rows
        rows.append(bus.time)
        rows.extend([0.0 - bus.switches[name].watts for name in self.sources])
        rows.extend([pack.percentage for pack in bus.battery.packs.values()])

    def _column(self, index: int) -> Floats:
        return np.frombuffer(self._rows)[index :: 1 + len(self.sources) + len(self.pack_names)]

    @property
    def seconds(self) -> Floats:
        return self._column(0)

    def source_watts(self, name: str) -> Floats:
        return self._column(1 + self.sources.index(name))

    def pack_percentage(self, name: str) -> Floats:
        return self._column(1 + len(self.sources) + self.pack_names.index(name))

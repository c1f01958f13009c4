"""Stepping a bank, or a battery with sources or consumers to shed, through a profile's rows."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from sim_power.battery.shared_settings import StoreSettings
from sim_power.logs.profile import Floats, Profile
from sim_power.planning.stepping import Stepper
from sim_power.planning.trace import Trace
from sim_power.planning.wiring import Wiring
from sim_power.system.switchboard import Switchboard


class SystemStepper(Stepper):
    """`asked` holds the watts of each consumer that can be shed, which are part of the load."""

    def __init__(
        self,
        settings: StoreSettings,
        profile: Profile,
        load: tuple[Floats | None, Floats | None],
        standing: float,
        wiring: Wiring,
        asked: Mapping[str, Floats | float],
    ) -> None:
        super().__init__(settings, profile, load, standing, False)
        columns = {**asked, **{name: -watts for name, watts in wiring.supplies.items()}}
        self._columns = {n: np.broadcast_to(w, len(profile.time_s)) for n, w in columns.items()}
        self._watts = self._watts - sum(asked.values())
        self._changes[:] = True
        self.board = Switchboard()
        for name in columns:
            self.board.connect(name, wiring.terms[name])
        self.course = Trace(self.battery.packs, self.board.switches)
        self.board.on_move = self.course.count_move
        self._seconds, self._advance = 0.0, self._advance_switched
        if wiring.focus:
            self.course.shown = wiring.focus
            self.shown = self.battery.packs[wiring.focus]

    def _surround(self, index: int) -> None:
        super()._surround(index)
        self.board.ask({name: float(watts[index]) for name, watts in self._columns.items()})

    def _advance_switched(self, dt: float, watts: float, amps: float) -> float:
        battery, left = self.battery, dt
        was_cut_off = battery.cutoff
        while True:
            passed = self.board.advance(battery, left, watts, amps)
            left, self._seconds = left - passed, self._seconds + passed
            self.course.note(self._seconds)
            if left <= 0.0 or (battery.cutoff and not was_cut_off):
                return dt - left
            # A switch is about to move, so here the curves have a corner.
            self._note_between(float(self._profile.time_s[0]) + self._seconds)
            self.board.advance(battery, 0.0, watts, amps)
            self.course.note(self._seconds)
            self._note_between(float(self._profile.time_s[0]) + self._seconds)

    def _drawn(self, watts: float, amps: float) -> tuple[float, float]:
        net, supply = self.board.load(watts + amps * self.battery.voltage, 0.0)
        return net - supply, net

    @property
    def latches(self) -> tuple[bool, ...]:
        return tuple(each.is_low for each in self.board.switches.values() if each.terms.has_levels)

    @property
    def switched_joules(self) -> float:
        switches = self.board.switches.values()
        return sum(
            switch.joules if switch.terms.is_source else -switch.missed for switch in switches
        )

    @property
    def fuel(self) -> float:
        return sum(switch.fuel for switch in self.board.switches.values() if switch.fuel < math.inf)

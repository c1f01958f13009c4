"""A bank as a part, and its packs, whose parts only hold their parameters."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from sim_power.battery.bank.base import Bank
from sim_power.battery.bank.checks import BANKS_OWN
from sim_power.battery.bank.settings import BankSettings
from sim_power.battery.cutoffs import TRIPS
from sim_power.battery.settings import BatterySettings
from sim_power.core.params.declaration import SettingError
from sim_power.core.parts import Part
from sim_power.system.battery_part import BatteryPart


class BankPart(BatteryPart[BankSettings]):
    def begin(self, time: float) -> None:
        super().begin(time)
        self._cutoffs: dict[str, str | None] = {}

    def update(self, now: float) -> None:
        super().update(now)
        for name, pack in self.bus.battery.packs.items():
            if pack.cutoff in TRIPS and pack.cutoff != self._cutoffs.get(name):
                self.host.warn(
                    f'the pack {name} cut off at {pack.percentage:.1%} ({pack.cutoff}); only a '
                    'charge or its protection_retry_delay brings it back'
                )
            self._cutoffs[name] = pack.cutoff

    def with_pack(self, name: str, pack: BatterySettings) -> BankSettings:
        s = self.settings
        packs = tuple(pack if n == name else p for n, p in zip(s.batteries, s.packs, strict=True))
        return replace(s, packs=packs)

    def set_pack_percentage(self, name: str, percentage: float) -> None:
        bank = self.bus.battery
        assert isinstance(bank, Bank)
        if percentage > bank.packs[name].percentage:
            self.bus.logbook.refills += 1
        bank.set_pack_percentage(name, percentage)


class PackPart(Part[BatterySettings]):
    """Its driver sets `bank`, and calls `hand_over` whenever its settings change."""

    bank: BankPart

    @property
    def name(self) -> str:
        return self.host.full_name.rpartition('/')[2]

    def vet(self, settings: BatterySettings) -> None:
        bank = self.bank.host.full_name
        for name in (*self.bank.settings.handed_down, *BANKS_OWN):
            if repr(getattr(settings, name)) != repr(getattr(self.settings, name)):
                raise SettingError(name, f'is decided by the bank {bank}; set it there')
        self.bank.with_pack(self.name, settings).validate()

    def hand_over(self) -> None:
        self.bank.settings = self.bank.with_pack(self.name, self.settings)

    def reconfigure(self, time: float) -> None:
        self.bank.reconfigure(time)
        if (percentage := self.settings.set_percentage) >= 0.0:
            move = partial(self.bank.set_pack_percentage, self.name, percentage)
            self.bank.bus.schedule(time, move)
            self.host.write({'set_percentage': -1.0}, time)

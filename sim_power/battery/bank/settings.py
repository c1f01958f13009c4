"""The parameters of the `battery_bank` node, and the bank that they describe."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sim_power.battery.bank.base import BankSpec, Member
from sim_power.battery.bank.checks import check_packs, pack_notices
from sim_power.battery.bank.parallel import ParallelBank
from sim_power.battery.bank.priority import PriorityBank
from sim_power.battery.mode import Mode
from sim_power.battery.settings import BatterySettings, check_gauge, mode_of
from sim_power.battery.shared_settings import StoreSettings, celsius
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import DERIVED, UNSET, SettingError, given, param, params_of

MOST_PACKS = 32
# Where a bank sets one of these, it holds for every pack.
HANDED_DOWN = (
    'initial_percentage',
    'time_scale',
    'charger_power',
    'charge_limit_percentage',
    'charge_resume_percentage',
    'floor_percentage',
    'ambient_temperature',
)


@dataclass(frozen=True)
class BankSettings(StoreSettings):
    batteries: tuple[str, ...] = param(
        (), 'These battery nodes, in its own namespace, are its packs.', read_only=True
    )
    policy: str = param(
        'parallel',
        'In parallel the packs share one terminal voltage. By priority, the first in batteries '
        'that can carries the load, and the first that can is charged.',
        choices=('parallel', 'priority'),
        read_only=True,
    )
    time_scale: float = param(
        UNSET, 'If set, every pack has this time_scale.', minimum=0, maximum=1e6
    )
    ambient_temperature: float = celsius(UNSET, 'If set, every pack has this ambient_temperature.')
    # The settings of `batteries`, once they are known.
    packs: tuple[BatterySettings, ...] = field(default=(), metadata=DERIVED)

    @classmethod
    def _parsed(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        for name in values:
            if name in params_of(BatterySettings) and name not in params_of(cls):
                raise SettingError(name, "is not the bank's; set it on each of its packs")
        return super()._parsed(values)

    def make_mode(self) -> Mode[Any]:
        return InParallel(self) if self.policy == 'parallel' else ByPriority(self)

    @property
    def handed_down(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in HANDED_DOWN}
        return {name: value for name, value in values.items() if not math.isnan(value)}

    @property
    def members(self) -> dict[str, BatterySettings]:
        """Its packs by name, as they run in it."""
        named = zip(self.batteries, self.packs, strict=False)
        return {name: replace(pack, **self.handed_down) for name, pack in named}

    def validate(self) -> None:
        super().validate()
        if not 0 < len(self.batteries) <= MOST_PACKS:
            raise SettingError(
                'batteries', f'must name 1 to {MOST_PACKS} battery nodes, like [front, rear]'
            )
        if len(set(self.batteries)) < len(self.batteries):
            raise SettingError('batteries', 'names a pack twice; list each once')
        if self.packs:
            check_packs(self.members, self.policy)
            check_gauge(mode_of(self))

    def notices(self) -> list[Notice]:
        return super().notices() + pack_notices(self.members, self.policy)


class BankMode(Mode[BankSettings]):
    """To offline runs a bank is one more mode, which asks its packs."""

    settings_type = BankSettings

    @property
    def packs(self) -> dict[str, Mode[Any]]:
        return {name: mode_of(pack) for name, pack in self.settings.members.items()}

    def spec(self) -> BankSpec:
        s = self.settings
        members = tuple(Member(name, mode.model, mode.spec()) for name, mode in self.packs.items())
        specs = [member.spec for member in members]
        counted = [spec for spec in specs if spec.present] or specs
        capacity = sum(spec.capacity for spec in counted)

        def mean(name: str) -> float:
            return float(sum(getattr(spec, name) * spec.capacity for spec in counted) / capacity)

        return BankSpec(
            members=members,
            capacity=capacity,
            design_capacity=sum(spec.design_capacity for spec in counted),
            initial_percentage=mean('initial_percentage'),
            time_scale=specs[0].time_scale,
            allow_charging=s.allow_charging,
            healthy=all(spec.healthy for spec in counted),
            low_percentage=s.low_percentage,
            critical_percentage=s.critical_percentage,
            ambient_temperature=given(s.ambient_temperature, specs[0].ambient_temperature),
            present=any(spec.present for spec in specs),
            charger_power=specs[0].charger_power,
            charge_limit=mean('charge_limit'),
            charge_resume=mean('charge_resume'),
            floor=mean('floor'),
        )

    def with_packs(self, changes: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
        members = self.settings.members.items()
        packs = tuple(replace(pack, **changes.get(name, {})) for name, pack in members)
        # What it hands down is in the members already, and would undo a change.
        return {**dict.fromkeys(HANDED_DOWN, UNSET), 'packs': packs}

    def without_limits(self) -> dict[str, Any]:
        return self.with_packs({name: mode.without_limits() for name, mode in self.packs.items()})

    def held_at(self, celsius: float) -> dict[str, Any]:
        return self.with_packs({name: mode.held_at(celsius) for name, mode in self.packs.items()})

    @property
    def feels_temperature(self) -> bool:
        return any(mode.feels_temperature for mode in self.packs.values())

    @property
    def warms_itself(self) -> bool:
        return any(mode.warms_itself for mode in self.packs.values())

    @property
    def voltage_shows_charge(self) -> bool:
        return all(mode.voltage_shows_charge for mode in self.packs.values())


class InParallel(BankMode):
    name = 'parallel'
    model = ParallelBank


class ByPriority(BankMode):
    name = 'priority'
    model = PriorityBank

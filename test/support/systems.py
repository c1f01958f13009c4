"""Banks, and seeded random power systems."""

import math
import random
from dataclasses import dataclass, replace

from sim_power.battery.bank.settings import BankSettings
from sim_power.battery.settings import BatterySettings, make_battery
from sim_power.devices.switch_rule import ALWAYS, SwitchRule
from sim_power.system.bus import PowerBus


def bank_settings(*packs, **values):
    """Return those of a bank whose packs are named a, b and so on."""
    own = BankSettings.from_values({'batteries': list('abcdef'[: len(packs)]), **values})
    settings = replace(own, packs=tuple(map(BatterySettings.from_values, packs)))
    settings.validate()
    return settings


def bank(*packs, **values):
    return make_battery(bank_settings(*packs, **values))


@dataclass
class System:
    settings: object
    rules: dict
    phases: list  # each is seconds, whether it is docked, fixed watts, and the switched ones

    def start(self):
        bus = PowerBus(self.settings)
        for name, rule in self.rules.items():
            bus.connect(name, rule)
        return bus


def random_pack(rng, has_circuit):
    values = {'initial_percentage': rng.choice([1.0, *(rng.uniform(0.05, 0.95) for _ in 'abc')])}
    if rng.random() < 0.3:
        values['max_charge_current'] = rng.uniform(0.5, 3)
    kind = rng.random()
    if kind < 0.2 and not has_circuit:
        return values | {'mode': 'energy', 'total_capacity': 3e5, 'nominal_voltage': 24}
    if kind > 0.8:
        preset = rng.choice(['generic_li_ion', 'panasonic_18650pf'])
        return values | {'preset': preset, 'series': 6}
    values |= {'constant_coef': 25.2, 'linear_coef': -4.2, 'capacity': rng.uniform(2, 5)}
    values['resistance'] = rng.uniform(0.05, 0.3)
    if rng.random() < 0.5:
        values |= {'rc_resistances': [0.05], 'rc_time_constants': [30.0], 'cutoff_voltage': 20.5}
    return values


def random_system(seed):
    rng, limits = random.Random(seed), {}
    for name, low, high in [
        ('charger_power', 20, 150),
        ('charge_limit_percentage', 0.8, 0.95),
        ('charge_resume_percentage', 0.6, 0.75),
        ('floor_percentage', 0.1, 0.2),
    ]:
        if rng.random() < 0.35:
            limits[name] = rng.uniform(low, high)
    policy = (None, 'parallel', 'priority')[seed % 3]
    packs = [random_pack(rng, policy == 'parallel') for _ in range(rng.choice([2, 2, 3]))]
    if policy:
        settings = bank_settings(*packs, policy=policy, **limits)
    else:
        settings = BatterySettings.from_values(packs[0] | limits)
    shed, start = rng.uniform(0.2, 0.6), rng.uniform(0.2, 0.5)
    rules = {
        'lidar': SwitchRule(False, shed, shed + rng.uniform(0.02, 0.1)),
        'generator': SwitchRule(
            True, start, start + rng.uniform(0.05, 0.2), rng.uniform(0, 2e5), 0.4
        ),
        'panel': SwitchRule(True, *ALWAYS, math.inf),
    }
    phases = [
        (
            rng.choice([240.0, 960.0, 1920.0]),
            rng.random() < 0.3,
            rng.uniform(0, 120),
            {
                'lidar': rng.uniform(10, 80),
                'generator': -rng.uniform(20, 200),
                'panel': -rng.choice([0, 0, rng.uniform(0, 300)]),
            },
        )
        for _ in range(5)
    ]
    return System(settings, rules, phases)

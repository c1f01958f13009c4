"""Whether some packs can make a bank."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from sim_power.battery.settings import BatterySettings, battery_spec, make_battery, mode_of
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import SettingError

LEAST_DROP = 1e-4  # of its voltage, which a pack in parallel must lose at a current of 1C
UNLIKE = 0.1  # of the voltage when full
# What concerns the bus, and so does nothing on a pack.
BANKS_OWN = (
    'load_topics',
    'ambient_temperature_topic',
    'update_rate',
    'low_percentage',
    'critical_percentage',
    'consumer_timeout',
    'charger_timeout',
    'time_remaining_window',
    'energy_uncertainty',
    *(f'calibrated_{name}_range' for name in ('speed', 'mass', 'climb', 'slope', 'turn')),
    'marker_frame',
    'marker_height',
)

Packs = Mapping[str, BatterySettings]


def check_packs(packs: Packs, policy: str) -> None:
    for name, pack in packs.items():
        try:
            pack.validate()
        except SettingError as error:
            problem = str(error).removeprefix(f'{error.name}: ')
            raise SettingError(error.name, f'in the pack {name}, {problem}') from None
        mode = mode_of(pack)
        if not mode.follows_load:
            raise SettingError(
                'batteries',
                f'{name} is in mode {mode.name}, which ignores the load; give it mode open_circuit',
            )
        if mode.smooths_load:
            raise SettingError(
                'batteries',
                f'{name} would delay its share of the load; remove its smooth_current_tau',
            )
        if policy == 'parallel' and mode.series_drop < LEAST_DROP:
            raise SettingError(
                'policy',
                f'is parallel, but {name} has no series resistance to speak of, so nothing would '
                'limit the current between the packs; give it a resistance in mode open_circuit, '
                'or write policy: priority',
            )
    if len({pack.time_scale for pack in packs.values()}) > 1:
        raise SettingError('time_scale', 'differs between the packs; set it on the bank')
    if len({battery_spec(pack).charger_power for pack in packs.values()}) > 1:
        raise SettingError(
            'charger_power', 'differs between the packs, which share one dock; set it on the bank'
        )


def pack_notices(packs: Packs, policy: str) -> list[Notice]:
    if policy != 'parallel' or len(packs) < 2:
        return []
    charged = {name: replace(pack, initial_percentage=1.0) for name, pack in packs.items()}
    full = {name: make_battery(pack).voltage for name, pack in charged.items()}
    low, high = min(full, key=full.__getitem__), max(full, key=full.__getitem__)
    if full[low] >= (1.0 - UNLIKE) * full[high]:
        return []
    text = (
        f'{low} is full at {full[low]:.4g} V and {high} at {full[high]:.4g} V, so in parallel they '
        'cannot both be used in full'
    )
    return [Notice('unlike_packs', '', text, 'check their series, or write policy: priority')]

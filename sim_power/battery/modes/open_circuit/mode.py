"""The `open_circuit` mode, as it is registered."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from sim_power.battery.fitted_range import FittedRange
from sim_power.battery.mode import Mode, Scaling
from sim_power.battery.modes.open_circuit import checks
from sim_power.battery.modes.open_circuit.model import OpenCircuitBattery
from sim_power.battery.modes.open_circuit.settings import OpenCircuitSettings
from sim_power.battery.modes.open_circuit.spec import (
    OpenCircuitSpec,
    charger,
    circuit,
    protection,
    thermal,
)
from sim_power.battery.presets import preset_values
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET, SettingError, given

# With more cells side by side, these grow and these shrink.
GROWING = (
    'capacity',
    'initial_charge',
    'design_capacity',
    'max_discharge_current',
    'max_charge_current',
    'charge_termination_current',
    'fitted_current_range',
)
HEAT = ('heat_capacity', 'heat_dissipation_rate')
GROWING_WITH_HEAT = (*GROWING, *HEAT)
SHRINKING = ('resistance', 'rc_resistances', 'resistance_temperature_coeffs')


class OpenCircuit(Mode[OpenCircuitSettings]):
    name = 'open_circuit'
    settings_type = OpenCircuitSettings
    model = OpenCircuitBattery

    def spec(self) -> OpenCircuitSpec:
        s, pack = self.settings, circuit(self.settings)
        start = min(given(s.initial_charge, s.capacity) / s.capacity, 1.0)
        return OpenCircuitSpec(
            **self.shared_spec(s.capacity, start, s.parallel),
            series=s.series,
            circuit=pack,
            charger=charger(s, pack),
            protection=protection(s),
            thermal=thermal(s),
            smoothing=s.smooth_current_tau,
        )

    def validate(self) -> None:
        checks.check(self.settings)

    def validate_start(self) -> None:
        s = self.settings
        if s.initial_charge > s.capacity:
            raise SettingError(
                'initial_charge',
                f'{s.initial_charge:g} Ah is more than capacity ({s.capacity:g} Ah); lower it',
            )

    def notices(self) -> list[Notice]:
        return checks.notices(self.settings)

    def fitted_range(self) -> FittedRange:
        s = self.settings
        amps = tuple(each * s.parallel for each in s.fitted_current_range)
        lawless_at = None if circuit(s).depends_on_temperature else s.reference_temperature
        return FittedRange(s.fitted_percentage_range, amps, s.fitted_temperature_range, lawless_at)

    def missing_figures(self, stated: Collection[str]) -> list[str]:
        s = self.settings
        known = {*stated, *(preset_values(s.preset) if s.preset else ())}
        names = ['capacity'] if s.ocv_voltages or s.preset else ['capacity', 'constant_coef']
        names += HEAT if s.compute_temperature and self.feels_temperature else ()
        return [name for name in names if name not in known]

    def scaling(self) -> Scaling:
        s = self.settings
        return Scaling(
            growing=GROWING_WITH_HEAT if s.compute_temperature else GROWING,
            shrinking=SHRINKING,
            charge_current=s.charge_current,
            parallel=s.parallel,
            string_capacity=s.capacity if s.preset or s.series * s.parallel > 1 else None,
            charger=('charge_current', given(s.charge_current, s.capacity)),
        )

    def without_limits(self) -> dict[str, Any]:
        limits = ('max_discharge_current', 'min_temperature', 'max_temperature')
        return {'cutoff_voltage': 0.0, **dict.fromkeys(limits, UNSET)}

    def held_at(self, celsius: float) -> dict[str, Any]:
        return super().held_at(celsius) | {'compute_temperature': False}

    @property
    def feels_temperature(self) -> bool:
        s = self.settings
        has_limit = not (math.isnan(s.min_temperature) and math.isnan(s.max_temperature))
        return has_limit or circuit(s).depends_on_temperature

    @property
    def warms_itself(self) -> bool:
        return self.settings.compute_temperature

    @property
    def voltage_shows_charge(self) -> bool:
        ocv = circuit(self.settings).ocv
        return ocv(0.0) < ocv(1.0)

    @property
    def series_drop(self) -> float:
        s, pack = self.settings, circuit(self.settings)
        ohms = min(pack.resistance.ys) * pack.temperature_factors(s.reference_temperature)[0]
        return ohms * s.capacity * s.parallel / pack.ocv(1.0)

    @property
    def smooths_load(self) -> bool:
        return bool(self.settings.smooth_current_tau)

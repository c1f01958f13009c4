"""The battery's parameters that act in every mode. A bank has most of them too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET, BusSettings, SettingError, fraction, param

TECHNOLOGIES = ('', 'UNKNOWN', 'NIMH', 'LION', 'LIPO', 'LIFE', 'NICD', 'LIMN', 'TERNARY', 'VRLA')


def celsius(default: float, description: str) -> float:
    return param(default, description, unit='°C', minimum=-100, maximum=200)


def _calibrated(quantity: str, unit: str) -> tuple[float, ...]:
    text = (
        f'The logs behind sim-power calibrate covered this lowest and highest {quantity}. '
        'A mission beyond them gets a wider interval, or is refused.'
    )
    return param((), text, unit=unit)


@dataclass(frozen=True)
class CommonSettings(BusSettings):
    """In every mode, and in a bank."""

    state_topic: str = param(
        'battery_state', 'The battery publishes BatteryState on this topic.', topic=True
    )
    load_topics: tuple[str, ...] = param(
        (),
        'Each of these Float64 topics adds a load in watts. '
        'A value holds until the next one arrives.',
        topic=True,
    )
    ambient_temperature_topic: str = param(
        '', 'If set, Temperature messages on this topic update the ambient temperature.', topic=True
    )
    update_rate: float = param(
        10.0, 'The battery publishes its state at this rate.', unit='Hz', above=0, maximum=1000
    )
    initial_percentage: float = fraction(
        UNSET,
        'The battery has this state of charge at the start and after a reset. '
        'If set, it overrides initial_charge, initial_voltage and capacity_on_start.',
    )
    set_percentage: float = param(
        -1.0,
        'Setting this on a running node changes the state of charge at once and ends any cut-off. '
        'It then returns to -1, which does nothing.',
        minimum=-1,
        maximum=1,
    )
    time_scale: float = param(
        1.0,
        'The battery drains and charges this many times faster than normal. '
        'At 0 its charge does not change.',
        minimum=0,
        maximum=1e6,
    )
    allow_charging: bool = param(
        True, 'If false, neither a dock nor a negative load charges the battery.'
    )
    charger_power: float = param(
        UNSET,
        'A dock supplies this much at most. The loads come first, and what it cannot carry comes '
        'from the battery. If unset, there is no limit.',
        unit='W',
        minimum=0,
    )
    charge_limit_percentage: float = param(
        UNSET,
        'Nothing charges the battery above this state of charge. If unset, it charges until full.',
        above=0,
        maximum=1,
    )
    charge_resume_percentage: float = param(
        UNSET,
        'Once the battery has reached its charge limit, it charges again only below this state of '
        'charge. If unset, it charges whenever it is below the limit.',
        above=0,
        maximum=1,
    )
    floor_percentage: float = fraction(
        UNSET,
        'The state of charge stops falling here, and the battery goes on supplying power. '
        'Use it for long tests.',
    )
    gauge: str = param(
        'charge',
        'With voltage, the battery reports the percentage that its terminal voltage suggests, and '
        'NaN for its current.',
        choices=('charge', 'voltage'),
    )
    low_percentage: float = fraction(
        0.2, 'The ~/level topic reports LOW below this state of charge.'
    )
    critical_percentage: float = fraction(
        0.05, 'The ~/level topic reports CRITICAL below this state of charge.'
    )
    consumer_timeout: float = param(
        5.0,
        'The battery drops the load of a consumer that has not reported for this long.',
        unit='s',
        above=0,
    )
    charger_timeout: float = param(
        1.0,
        'Charging stops when a dock detector has not published for this long.',
        unit='s',
        above=0,
    )
    time_remaining_window: float = param(
        UNSET,
        'The estimate on ~/time_remaining uses the load over this much recent time. If unset, it '
        'uses the mean of the last day, or a heavier load that has lasted.',
        unit='s',
        above=0,
        maximum=3600,
    )
    energy_uncertainty: float = param(
        UNSET,
        "Nine missions in ten use the consumers' predicted energy to within this fraction of it. "
        'sim-power calibrate writes it, and simulate and size report with it.',
        minimum=0,
    )
    calibrated_speed_range: tuple[float, ...] = _calibrated('speed', 'm/s')
    calibrated_mass_range: tuple[float, ...] = _calibrated('mass, with the payload', 'kg')
    calibrated_climb_range: tuple[float, ...] = _calibrated('rate of climb in flight', 'm/s')
    calibrated_slope_range: tuple[float, ...] = _calibrated('slope of the ground', 'rad')
    calibrated_turn_range: tuple[float, ...] = _calibrated('rate of turn on the ground', 'rad/s')
    ambient_temperature: float = celsius(
        25.0,
        'This is the temperature of the air around the battery. '
        'The model also uses it for the battery itself if temperature is unset.',
    )
    frame_id: str = param('', 'BatteryState carries this frame in its header.')
    marker_frame: str = param('base_link', 'The charge bar in RViz stands over this frame.')
    marker_height: float = param(
        0.4, 'The charge bar in RViz starts this far above marker_frame.', unit='m'
    )
    location: str = param('', 'BatteryState carries this text in its location field.')
    serial_number: str = param('', 'BatteryState carries this text in its serial_number field.')
    technology: str = param(
        '',
        'BatteryState reports this chemistry in power_supply_technology. '
        'It does not affect the model.',
        choices=TECHNOLOGIES,
    )


@dataclass(frozen=True)
class FaultSettings(BusSettings):
    """Faults to inject, in every mode and in a bank."""

    gauge_bias: float = param(
        0.0,
        'This error is added to the reported percentage. The true charge does not change.',
        minimum=-1,
        maximum=1,
    )
    gauge_noise: float = fraction(
        0.0, 'Gaussian noise with this standard deviation is added to the reported percentage.'
    )
    reporting: bool = param(
        True, 'If false, the battery stops publishing its state but still supplies power.'
    )
    fault_seed: int = param(
        0, 'This seeds gauge_noise. The same seed gives the same noise.', minimum=0
    )


@dataclass(frozen=True)
class StoreSettings(FaultSettings, CommonSettings):
    """The parameters of what powers a bus: a battery, or a bank of them."""

    def make_mode(self) -> Any:
        """Return its `Mode`."""
        raise NotImplementedError

    def validate(self) -> None:
        if -1 < self.set_percentage < 0:
            raise SettingError('set_percentage', 'is negative; write 0 to 1, or -1 for no action')
        if len(set(self.load_topics)) < len(self.load_topics):
            raise SettingError('load_topics', 'names a topic twice; list each once')

    def notices(self) -> list[Notice]:
        found = []
        if self.set_percentage >= 0.0:
            found.append(
                Notice(
                    'set_percentage_in_file',
                    '',
                    'set_percentage is only for a running node',
                    'for the charge at the start, write initial_percentage',
                )
            )
        if self.low_percentage < self.critical_percentage:
            text = (
                f'low_percentage ({self.low_percentage:g}) is under critical_percentage '
                f'({self.critical_percentage:g}), so ~/level never reports LOW'
            )
            found.append(
                Notice('low_under_critical', '', text, 'raise low_percentage, or swap them')
            )
        return found


@dataclass(frozen=True)
class SharedSettings(StoreSettings):
    """What a mode's own settings extend."""

    present: bool = param(
        True, 'If false, the battery is pulled out: it keeps its charge, and supplies nothing.'
    )
    max_charge_current: float = param(
        UNSET,
        'Sources and negative loads charge the battery with this current at most, and the rest is '
        'turned away. It does not limit a dock. If unset, there is no limit.',
        unit='A',
        minimum=0,
    )
    healthy: bool = param(True, 'If false, the battery reports a failure but still supplies power.')
    recovery_percentage: float = fraction(
        0.05,
        'After a cut-off, the battery must be charged to this state of charge before it supplies '
        'power again.',
    )
    design_capacity: float = param(
        UNSET,
        'BatteryState reports this as the capacity when new. '
        'If unset, it reports the capacity before any capacity_loss.',
        unit='Ah',
        above=0,
    )
    temperature: float = celsius(
        UNSET,
        'The battery stays at this temperature, or starts at it if compute_temperature is true. '
        'If unset, the model uses the ambient temperature.',
    )
    num_cells: int = param(
        0,
        'The per-cell arrays of BatteryState have this many entries, multiplied by series. '
        'At 0 they are empty.',
        minimum=0,
        maximum=1000,
    )
    report_cell_voltage: bool = param(
        False,
        'If true, each entry of cell_voltage is an equal share of the pack voltage. '
        'Otherwise it is NaN.',
    )
    report_cell_temperature: bool = param(
        False,
        'If true, each entry of cell_temperature is the pack temperature. Otherwise it is NaN.',
    )
    capacity_loss: float = param(
        0.0,
        'The battery loses this fraction of its capacity. Its state of charge stays the same.',
        minimum=0,
        maximum=0.99,
    )


@dataclass(frozen=True)
class RatedSettings(SharedSettings):
    """For the modes whose pack is rated in ampere-hours."""

    capacity: float = param(
        10.0, 'The battery holds this much charge when full.', unit='Ah', above=0
    )

"""The battery's parameters that act in every mode."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.params.declaration import UNSET, BusSettings, param

TECHNOLOGIES = ('', 'UNKNOWN', 'NIMH', 'LION', 'LIPO', 'LIFE', 'NICD', 'LIMN', 'TERNARY', 'VRLA')


def fraction(default: float, description: str) -> float:
    return param(default, description, minimum=0, maximum=1)


def celsius(default: float, description: str) -> float:
    return param(default, description, unit='°C', minimum=-100, maximum=200)


@dataclass(frozen=True)
class CommonSettings(BusSettings):
    """In every mode."""

    state_topic: str = param('battery_state', 'Where BatteryState is published.', topic=True)
    load_topics: tuple[str, ...] = param(
        (), 'Float64 topics of plain watts, each held until its next value.', topic=True
    )
    ambient_temperature_topic: str = param(
        '', 'A Temperature topic that updates the ambient temperature.', topic=True
    )
    update_rate: float = param(10.0, 'How often it publishes.', unit='Hz', above=0, maximum=1000)
    initial_percentage: float = fraction(
        UNSET, "Charge at the start and after a reset. It beats the mode's own initial value."
    )
    set_percentage: float = param(
        -1.0,
        'Moves the charge there now and ends a cut-off, then reads back as -1 (no action).',
        minimum=-1,
        maximum=1,
    )
    time_scale: float = param(
        1.0, 'How many times faster it drains and charges; 0 freezes it.', minimum=0, maximum=1e6
    )
    allow_charging: bool = param(True, 'Whether docks and negative loads may charge it.')
    healthy: bool = param(True, 'False reports a failed pack; it still gives power.')
    low_percentage: float = fraction(0.2, 'The level is LOW under this.')
    critical_percentage: float = fraction(0.05, 'The level is CRITICAL under this.')
    recovery_percentage: float = fraction(0.05, 'Charging to this ends a cut-off.')
    consumer_timeout: float = param(
        5.0, 'A consumer that is silent for this long stops drawing.', unit='s', above=0
    )
    charger_timeout: float = param(
        1.0, 'Charging stops when a dock detector is silent for this long.', unit='s', above=0
    )
    time_remaining_window: float = param(
        10.0, 'The time remaining goes by the mean load over this.', unit='s', above=0, maximum=3600
    )
    design_capacity: float = param(
        UNSET, 'Capacity when new, as reported. Unset: the capacity.', unit='Ah', above=0
    )
    temperature: float = celsius(
        UNSET, "The pack's temperature; with compute_temperature, its starting value."
    )
    ambient_temperature: float = celsius(25.0, 'The surroundings, and a pack with no temperature.')
    frame_id: str = param('', 'The frame of BatteryState.')
    location: str = param('', 'The location that it reports.')
    serial_number: str = param('', 'The serial number that it reports.')
    technology: str = param('', 'The chemistry that it reports.', choices=TECHNOLOGIES)
    num_cells: int = param(
        0, 'Cells in series, for the per-cell arrays; 0 leaves them empty.', minimum=0, maximum=1000
    )
    report_cell_voltage: bool = param(False, 'Fill cell_voltage with equal shares, not NaN.')
    report_cell_temperature: bool = param(False, 'Fill cell_temperature, not NaN.')


@dataclass(frozen=True)
class FaultSettings(BusSettings):
    """Faults to inject, in every mode."""

    capacity_loss: float = param(
        0.0, 'Share of the capacity that is lost; the percentage is kept.', minimum=0, maximum=0.99
    )
    gauge_bias: float = param(0.0, 'Added to the reported percentage.', minimum=-1, maximum=1)
    gauge_noise: float = fraction(0.0, 'Standard deviation of noise on the reported percentage.')
    reporting: bool = param(True, 'False silences its reports; it goes on giving power.')
    fault_seed: int = param(0, 'The same seed gives the same noise.', minimum=0)


@dataclass(frozen=True)
class SharedSettings(FaultSettings, CommonSettings):
    """What a mode's own settings extend."""


@dataclass(frozen=True)
class RatedSettings(SharedSettings):
    """For the modes whose pack is rated in ampere-hours."""

    capacity: float = param(10.0, 'The charge that it holds when full.', unit='Ah', above=0)

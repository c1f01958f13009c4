"""The kinds of node that a parameter file can name."""

from __future__ import annotations

import functools
from contextlib import suppress
from dataclasses import Field
from importlib import metadata
from typing import Any, NamedTuple

from sim_power.battery.bank.settings import BankSettings
from sim_power.battery.settings import BatterySettings
from sim_power.core.errors import USER_ERRORS, InputError, nearest, quoted
from sim_power.core.params.declaration import SettingError, Settings, params_of, refusing_errors
from sim_power.core.parts import Host, Part
from sim_power.demo.pilot.part import PilotPart
from sim_power.demo.pilot.settings import PilotSettings
from sim_power.devices.consumers.base import Consumer, ConsumerSettings
from sim_power.devices.consumers.cmd_vel import CmdVelConsumer
from sim_power.devices.consumers.constant import ConstantConsumer
from sim_power.devices.consumers.drive import DriveConsumer
from sim_power.devices.consumers.mechanical_energy import MechanicalEnergyConsumer
from sim_power.devices.consumers.motor import MotorConsumer
from sim_power.devices.consumers.multirotor import MultirotorConsumer
from sim_power.devices.consumers.rotor import RotorConsumer
from sim_power.devices.consumers.thruster import ThrusterConsumer
from sim_power.devices.device import Device
from sim_power.devices.gate import Gate, GateSettings
from sim_power.devices.part import ConsumerPart
from sim_power.devices.sources.base import Source, SourceSettings
from sim_power.devices.sources.power_source import PowerSource
from sim_power.devices.sources.solar_panel import SolarPanel
from sim_power.docking.detector import DockDetector
from sim_power.docking.settings import DockSettings
from sim_power.load_cells.part import LoadCellPart
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.planning.estimator import EstimatorPart, EstimatorSettings
from sim_power.system.bank_parts import BankPart, PackPart
from sim_power.system.battery_part import BatteryPart

PLUGIN_GROUPS = ('sim_power.consumers', 'sim_power.sources')


class Kind(NamedTuple):
    name: str
    settings_type: type[Settings]
    part_type: type[Part[Any]]
    consumer: type[Consumer[Any]] | None = None
    source: type[Source[Any]] | None = None

    @property
    def device(self) -> type[Device[Any]] | None:
        return self.consumer or self.source

    def make_part(self, settings: Any, host: Host) -> Any:
        if self.device:
            return ConsumerPart(self.device, settings, host)
        return self.part_type(settings, host)


def consumer_kind(consumer: type[Device[Any]]) -> Kind:
    """Return the kind of a consumer, or of a source."""
    name, settings_type = consumer.__name__, consumer.settings_type
    base = SourceSettings if issubclass(consumer, Source) else ConsumerSettings
    if not (isinstance(settings_type, type) and issubclass(settings_type, base)):
        raise InputError(f'{name}.settings_type is not a subclass of {base.__name__}; name one')
    if not hasattr(consumer, 'kind'):
        raise InputError(f"{name} has no kind; add kind = '{name.lower()}' to the class")
    if any(isinstance(value, Field) for value in vars(settings_type).values()):
        raise InputError(
            f'{settings_type.__name__} is not a dataclass; put @dataclass(frozen=True) above it'
        )
    with refusing_errors(settings_type):
        params_of(settings_type)
    if issubclass(consumer, Source):
        return Kind(consumer.kind, settings_type, ConsumerPart, source=consumer)
    assert issubclass(consumer, Consumer)
    return Kind(consumer.kind, settings_type, ConsumerPart, consumer)


KINDS = {
    kind.name: kind
    for kind in (
        Kind('battery', BatterySettings, BatteryPart),
        Kind('battery_bank', BankSettings, BankPart),
        consumer_kind(PowerSource),
        consumer_kind(SolarPanel),
        consumer_kind(ConstantConsumer),
        consumer_kind(CmdVelConsumer),
        consumer_kind(DriveConsumer),
        consumer_kind(MultirotorConsumer),
        consumer_kind(MotorConsumer),
        consumer_kind(MechanicalEnergyConsumer),
        consumer_kind(RotorConsumer),
        consumer_kind(ThrusterConsumer),
        Kind('dock_detector', DockSettings, DockDetector),
        Kind('power_gate', GateSettings, Gate),
        Kind('load_cell_array', LoadCellSettings, LoadCellPart),
        Kind('path_estimator', EstimatorSettings, EstimatorPart),
        Kind('pilot', PilotSettings, PilotPart),
    )
}
PACK = Kind('battery', BatterySettings, PackPart)  # a battery that is in a bank


def find_kind(name: str) -> Kind:
    """Return one of our kinds, or a consumer or source that an installed package has registered."""
    if name in KINDS:
        return KINDS[name]
    for plugin in _plugins():
        if plugin.name == name:
            return _load(plugin)
    guess = nearest(name, KINDS)
    fix = f'did you mean {guess}?' if guess else f'write one of {", ".join(KINDS)}'
    raise SettingError('kind', f'{quoted(name)} is unknown; {fix}')


def _plugins() -> list[metadata.EntryPoint]:
    return [each for group in PLUGIN_GROUPS for each in metadata.entry_points(group=group)]


def _load(plugin: metadata.EntryPoint) -> Kind:
    named = f'{quoted(plugin.name)} ({plugin.value})'
    try:
        consumer = plugin.load()
    except USER_ERRORS as error:
        raise SettingError(
            'kind',
            f'{named} could not be imported: {type(error).__name__}: {error}; '
            'mend that module, or install what it needs',
        ) from None
    if not (isinstance(consumer, type) and issubclass(consumer, Consumer | Source)):
        raise SettingError(
            'kind', f'{named} is not a Consumer or a Source; register the class, as module:Name'
        )
    try:
        return consumer_kind(consumer)
    except InputError as error:
        raise SettingError('kind', f'{named}: {error}') from None


@functools.cache
def installed_kinds() -> dict[str, Kind]:
    """Return our kinds and the registered consumers and sources."""
    kinds = dict(KINDS)
    for plugin in _plugins():
        with suppress(InputError):  # a broken one must fail only the files that name it
            kinds[plugin.name] = find_kind(plugin.name)
    return kinds

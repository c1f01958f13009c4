"""The kinds of node that a parameter file can name."""

from __future__ import annotations

import functools
from contextlib import suppress
from dataclasses import Field
from importlib import metadata
from typing import Any, NamedTuple

from sim_power.battery.settings import BatterySettings
from sim_power.bus.battery_part import BatteryPart
from sim_power.bus.gate import Gate, GateSettings
from sim_power.consumers.base import Consumer
from sim_power.consumers.cmd_vel import CmdVelConsumer
from sim_power.consumers.constant import ConstantConsumer
from sim_power.consumers.drive import DriveConsumer
from sim_power.consumers.mechanical_energy import MechanicalEnergyConsumer
from sim_power.consumers.motor import MotorConsumer
from sim_power.consumers.multirotor import MultirotorConsumer
from sim_power.consumers.part import ConsumerPart
from sim_power.consumers.rotor import RotorConsumer
from sim_power.consumers.thruster import ThrusterConsumer
from sim_power.docking.detector import DockDetector
from sim_power.docking.settings import DockSettings
from sim_power.errors import USER_ERRORS, InputError, nearest, quoted
from sim_power.load_cells.part import LoadCellPart
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.motion.estimator import EstimatorPart, EstimatorSettings
from sim_power.params.declaration import SettingError, Settings, params_of, refusing_errors
from sim_power.parts import Host, Part
from sim_power.pilot.part import PilotPart
from sim_power.pilot.settings import PilotSettings

PLUGIN_GROUP = 'sim_power.consumers'


class Kind(NamedTuple):
    name: str
    settings_type: type[Settings]
    part_type: type[Part[Any]]
    consumer: type[Consumer[Any]] | None = None

    def make_part(self, settings: Any, host: Host) -> Any:
        if self.consumer:
            return ConsumerPart(self.consumer, settings, host)
        return self.part_type(settings, host)


def consumer_kind(consumer: type[Consumer[Any]]) -> Kind:
    name, settings_type = consumer.__name__, consumer.settings_type
    if not (isinstance(settings_type, type) and issubclass(settings_type, Settings)):
        raise InputError(f'{name}.settings_type is not a subclass of ConsumerSettings; name one')
    if not hasattr(consumer, 'kind'):
        raise InputError(f"{name} has no kind; add kind = '{name.lower()}' to the class")
    if any(isinstance(value, Field) for value in vars(settings_type).values()):
        raise InputError(
            f'{settings_type.__name__} is not a dataclass; put @dataclass(frozen=True) above it'
        )
    with refusing_errors(settings_type):
        params_of(settings_type)
    return Kind(consumer.kind, settings_type, ConsumerPart, consumer)


KINDS = {
    kind.name: kind
    for kind in (
        Kind('battery', BatterySettings, BatteryPart),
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


def find_kind(name: str) -> Kind:
    """Return one of our kinds, or a consumer that an installed package has registered."""
    if name in KINDS:
        return KINDS[name]
    for plugin in metadata.entry_points(group=PLUGIN_GROUP, name=name):
        return _load(plugin)
    guess = nearest(name, KINDS)
    fix = f'did you mean {guess}?' if guess else f'write one of {", ".join(KINDS)}'
    raise SettingError('kind', f'{quoted(name)} is unknown; {fix}')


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
    if not (isinstance(consumer, type) and issubclass(consumer, Consumer)):
        raise SettingError('kind', f'{named} is not a Consumer; register the class, as module:Name')
    try:
        return consumer_kind(consumer)
    except InputError as error:
        raise SettingError('kind', f'{named}: {error}') from None


@functools.cache
def installed_kinds() -> dict[str, Kind]:
    """Return our kinds and the registered consumers."""
    kinds = dict(KINDS)
    for plugin in metadata.entry_points(group=PLUGIN_GROUP):
        with suppress(InputError):  # a broken one must fail only the files that name it
            kinds[plugin.name] = find_kind(plugin.name)
    return kinds

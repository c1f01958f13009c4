"""The kinds of node that a parameter file can name."""

from __future__ import annotations

from dataclasses import Field
from importlib import metadata
from typing import Any, NamedTuple

from sim_power.battery.settings import BatterySettings
from sim_power.bus.battery_part import BatteryPart
from sim_power.bus.gate import Gate, GateSettings
from sim_power.consumers.base import Consumer
from sim_power.consumers.cmd_vel import CmdVelConsumer
from sim_power.consumers.constant import ConstantConsumer
from sim_power.consumers.mechanical_energy import MechanicalEnergyConsumer
from sim_power.consumers.motor import MotorConsumer
from sim_power.consumers.part import ConsumerPart
from sim_power.consumers.rotor import RotorConsumer
from sim_power.consumers.thruster import ThrusterConsumer
from sim_power.docking.detector import DockDetector
from sim_power.docking.settings import DockSettings
from sim_power.errors import InputError, nearest, quoted
from sim_power.load_cells.part import LoadCellPart
from sim_power.load_cells.settings import LoadCellSettings
from sim_power.params.declaration import SettingError, Settings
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
    if not hasattr(consumer, 'kind'):
        raise InputError(f"{name} has no kind; add kind = '{name.lower()}' to the class")
    if any(isinstance(value, Field) for value in vars(settings_type).values()):
        raise InputError(
            f'{settings_type.__name__} is not a dataclass; put @dataclass(frozen=True) above it'
        )
    return Kind(consumer.kind, settings_type, ConsumerPart, consumer)


KINDS = {
    kind.name: kind
    for kind in (
        Kind('battery', BatterySettings, BatteryPart),
        consumer_kind(ConstantConsumer),
        consumer_kind(CmdVelConsumer),
        consumer_kind(MotorConsumer),
        consumer_kind(MechanicalEnergyConsumer),
        consumer_kind(RotorConsumer),
        consumer_kind(ThrusterConsumer),
        Kind('dock_detector', DockSettings, DockDetector),
        Kind('power_gate', GateSettings, Gate),
        Kind('load_cell_array', LoadCellSettings, LoadCellPart),
        Kind('pilot', PilotSettings, PilotPart),
    )
}


def find_kind(name: str) -> Kind:
    """Return one of our kinds, or a consumer that an installed package has registered."""
    if name in KINDS:
        return KINDS[name]
    for plugin in metadata.entry_points(group=PLUGIN_GROUP, name=name):
        return consumer_kind(plugin.load())
    guess = nearest(name, KINDS)
    fix = f'did you mean {guess}?' if guess else f'write one of {", ".join(KINDS)}'
    raise SettingError('kind', f'{quoted(name)} is unknown; {fix}')

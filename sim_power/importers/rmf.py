"""Open-RMF's model of a robot's power, and its slotcar plugin for Gazebo.

The pack has one voltage, and the watts are f m g v + m |a| v + I |α ω| + the devices' power
(rmf_battery's SimpleMotionPowerSink and SimpleDevicePowerSink).
"""

from __future__ import annotations

from typing import NamedTuple

from sim_power.core.errors import InputError
from sim_power.importers.draft import Draft
from sim_power.importers.plugins import library_of, name_of
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

GRAVITY = 9.81  # m/s², fixed in Open-RMF
NO_TRACK = 0.001  # m; a turn on the spot meets no friction in Open-RMF

_STEERING = (
    *('nominal_drive_speed', 'nominal_drive_acceleration', 'max_drive_acceleration'),
    *('nominal_turn_speed', 'nominal_turn_acceleration', 'max_turn_acceleration'),
    *('steering', 'min_turning_radius', 'turning_right_angle_mul_offset', 'reversible'),
    *('stop_distance', 'stop_radius', 'lookahead_distance', 'tire_radius', 'base_width'),
)
_SLOTCAR_ODOMETRY = (
    "The slotcar publishes none: use gazebo.launch.py, which adds it, or add Gazebo's "
    'OdometryPublisher to the model and bridge it.'
)


class RmfTags(NamedTuple):
    """What one kind of file calls each figure."""

    voltage: str
    capacity: str
    charge_current: str
    mass: str
    inertia: str
    friction: str
    power: str


# Each figure in a fleet's file, among the parameters of rmf_fleet_adapter's full_control node, and
# in the slotcar plugin.
_TAGS = (
    ('battery_system.voltage', 'battery_voltage', 'nominal_voltage'),
    ('battery_system.capacity', 'battery_capacity', 'nominal_capacity'),
    ('battery_system.charging_current', 'battery_charging_current', 'charging_current'),
    ('mechanical_system.mass', 'mass', 'mass'),
    ('mechanical_system.moment_of_inertia', 'inertia', 'inertia'),
    ('mechanical_system.friction_coefficient', 'friction_coefficient', 'friction_coefficient'),
    ('ambient_system.power', 'ambient_power_drain', 'nominal_power'),
)
NESTED, FLAT, _SLOTCAR = map(RmfTags._make, zip(*_TAGS, strict=True))
_SLOTCAR_DEFAULTS = (12.0, 24.0, 2.0, 20.0, 10.0, 0.3, 10.0)  # SlotcarCommon::PowerParams
_WANTED = (
    "the pack's nominal voltage in V",
    "the pack's capacity in Ah",
    'the charging current in A',
    "the robot's mass in kg",
    'the moment of inertia about z in kg·m²',
    'the rolling friction as a fraction of the weight',
    'the watts that are always drawn, or 0',
)


def rmf_robot(tags: Tags, origin: str, names: RmfTags, odometry: str) -> list[Draft]:
    """Return the battery, then its consumers. `odometry` says where the robot's is to come from."""
    for tag, wanted in zip(names, _WANTED, strict=True):
        if not tags.has(tag):
            raise InputError(f'{tags.place(tag)}: {origin} has no {tag}; give {wanted}')
    battery = Draft('battery', 'battery', tags, origin)
    battery.carry(capacity=names.capacity, constant_coef=names.voltage)
    battery.set('linear_coef', 0.0, "Open-RMF's pack keeps one voltage.")
    battery.carry(charge_current=names.charge_current)
    battery.needs(
        "It charges only on a dock: add a dock_detector with the chargers' places, or publish "
        'power/charger_present.'
    )
    load = Draft('constant_consumer', 'load', tags, origin, battery=battery)
    load.set('power_load', tags.number(names.power, minimum=0, unit='W'), tag=names.power)
    drive = _drive(battery, names)
    drive.needs(f'Motion costs nothing without Odometry on odom. {odometry}')
    return [battery, load, drive, _inertia(battery, names)]


def _drive(battery: Draft, names: RmfTags) -> Draft:
    drive = Draft('drive_consumer', 'drive', battery.tags, battery.origin, battery=battery)
    drive.carry(mass=names.mass, rolling_resistance=names.friction)
    newtons = drive.values['rolling_resistance'] * drive.values['mass'] * GRAVITY
    drive.carry(rolling_resistance=names.friction, note=f'That is {newtons:.4g} W for each m/s.')
    drive.set('gravity', GRAVITY, "Open-RMF's.")
    drive.set('efficiency', 1.0, "Open-RMF's friction stands for all losses.")
    drive.set('track_width', NO_TRACK, 'Next to none, as Open-RMF has no friction in a turn.')
    drive.differs('Slopes count if the odometry shows them; Open-RMF takes floors as level.')
    return drive


def _inertia(battery: Draft, names: RmfTags) -> Draft:
    """Charge for starts and stops. The drive does not: it coasts on what it spent to speed up."""
    tags = battery.tags
    body = Draft('mechanical_energy_consumer', 'inertia', tags, battery.origin, battery=battery)
    body.set('odometry_topic', 'odom', 'The same as for drive.')
    body.carry(mass=names.mass)
    about_z = tags.number(names.inertia, minimum=0, unit='kg·m²')
    body.set('inertia', [0.0, 0.0, about_z], tag=names.inertia)
    body.set('gravity', 0.0, 'None, so that a ride in a lift is free.')
    body.differs(
        "Braking costs as much as speeding up, as in Open-RMF. With drive, a trip's energy is "
        "Open-RMF's, though more of it is drawn in speeding up and less in braking."
    )
    return body


def is_slotcar(plugin: Element) -> bool:
    library = library_of(plugin).lower()
    return name_of(plugin) == 'slotcar' or library.endswith(('slotcar', 'slotcarplugin'))


def slotcar(tags: Tags) -> list[Draft]:
    defaults = tags.fill_in(dict(zip(_SLOTCAR, _SLOTCAR_DEFAULTS, strict=True)))
    drafts = rmf_robot(tags, 'the slotcar plugin', _SLOTCAR, _SLOTCAR_ODOMETRY)
    tags.explain(dict.fromkeys(_STEERING, 'the motion comes from odometry'))
    tags.explain({'display_markers': 'not about power'})
    drafts[0].notices.add(*defaults)
    drafts[0].needs(
        'Keep the plugin, which drives the robot. It goes on reporting a battery_percent of its '
        'own in robot_state',
        'have your fleet adapter read battery_state (0 to 1) instead.',
    )
    return drafts

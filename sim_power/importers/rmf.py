"""Open-RMF's model of a robot's power, which its fleet adapters and its slotcar plugin share.

The pack has one voltage, and the watts are f m g v + m |a| v + I |α ω| + the devices' power
(rmf_battery's SimpleMotionPowerSink and SimpleDevicePowerSink).
"""

from __future__ import annotations

from typing import NamedTuple

from sim_power.core.errors import InputError
from sim_power.importers.draft import Draft, Tags

GRAVITY = 9.81  # m/s², fixed in Open-RMF
NO_TRACK = 0.001  # m; a turn on the spot meets no friction in Open-RMF


class Names(NamedTuple):
    """What one kind of file calls each figure."""

    voltage: str
    capacity: str
    charge_current: str
    mass: str
    inertia: str
    friction: str
    power: str


_WANTED = Names(
    "the pack's nominal voltage in V",
    "the pack's capacity in Ah",
    'the charging current in A',
    "the robot's mass in kg",
    'the moment of inertia about z in kg·m²',
    'the rolling friction as a fraction of the weight',
    'the watts that are always drawn, or 0',
)


def rmf_robot(tags: Tags, origin: str, names: Names, odometry: str) -> list[Draft]:
    """Return the battery, then its consumers. `odometry` says where the robot's is to come from."""
    for tag, wanted in zip(names, _WANTED, strict=True):
        if not tags.has(tag):
            raise InputError(f'{tags.place(tag)}: {origin} has no {tag}; give {wanted}')
    battery = Draft('battery', 'battery', tags, origin)
    battery.carry(capacity=names.capacity, constant_coef=names.voltage)
    battery.set('linear_coef', 0.0, "Open-RMF's pack keeps one voltage.")
    battery.carry(charge_current=names.charge_current)
    battery.remarks.append(
        "It charges only on a dock: add a dock_detector with the chargers' places, or publish "
        'power/charger_present.'
    )
    load = Draft('constant_consumer', 'load', tags, origin, battery=battery)
    load.set('power_load', tags.number(names.power, minimum=0, unit='W'), tag=names.power)
    drive = _drive(battery, names)
    drive.remarks.append(f'Motion costs nothing without Odometry on odom. {odometry}')
    return [battery, load, drive, _inertia(battery, names)]


def _drive(battery: Draft, names: Names) -> Draft:
    drive = Draft('drive_consumer', 'drive', battery.tags, battery.origin, battery=battery)
    drive.carry(mass=names.mass, rolling_resistance=names.friction)
    newtons = drive.values['rolling_resistance'] * drive.values['mass'] * GRAVITY
    drive.notes['rolling_resistance'] = f'That is {newtons:.4g} W for each m/s.'
    drive.set('gravity', GRAVITY, "Open-RMF's.")
    drive.set('efficiency', 1.0, "Open-RMF's friction stands for all losses.")
    drive.set('track_width', NO_TRACK, 'Next to none, as Open-RMF has no friction in a turn.')
    drive.remarks.append('Slopes count if the odometry shows them; Open-RMF takes floors as level.')
    return drive


def _inertia(battery: Draft, names: Names) -> Draft:
    """Charge for starts and stops. The drive does not: it coasts on what it spent to speed up."""
    tags = battery.tags
    body = Draft('mechanical_energy_consumer', 'inertia', tags, battery.origin, battery=battery)
    body.set('odometry_topic', 'odom', 'The same as for drive.')
    body.carry(mass=names.mass)
    about_z = tags.number(names.inertia, minimum=0, unit='kg·m²')
    body.set('inertia', [0.0, 0.0, about_z], tag=names.inertia)
    body.set('gravity', 0.0, 'None, so that a ride in a lift is free.')
    body.remarks.append(
        "Braking costs as much as speeding up, as in Open-RMF. With drive, a trip's energy is "
        "Open-RMF's, though more of it is drawn in speeding up and less in braking."
    )
    return body

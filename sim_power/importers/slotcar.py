"""Open-RMF's slotcar plugin for Gazebo."""

from __future__ import annotations

from sim_power.importers.draft import Draft, Tags
from sim_power.importers.plugins import library_of
from sim_power.importers.rmf import Names, rmf_robot
from sim_power.importers.tree import Element

_NAMES = Names(
    'nominal_voltage',
    'nominal_capacity',
    'charging_current',
    'mass',
    'inertia',
    'friction_coefficient',
    'nominal_power',
)
_DEFAULTS = (12.0, 24.0, 2.0, 20.0, 10.0, 0.3, 10.0)  # SlotcarCommon::PowerParams
_STEERING = (
    *('nominal_drive_speed', 'nominal_drive_acceleration', 'max_drive_acceleration'),
    *('nominal_turn_speed', 'nominal_turn_acceleration', 'max_turn_acceleration'),
    *('steering', 'min_turning_radius', 'turning_right_angle_mul_offset', 'reversible'),
    *('stop_distance', 'stop_radius', 'lookahead_distance', 'tire_radius', 'base_width'),
)
_REASONS = dict.fromkeys(_STEERING, 'the motion comes from odometry') | {
    'display_markers': 'not about power'
}
_ODOMETRY = (
    "The slotcar publishes none: use gazebo.launch.py, which adds it, or add Gazebo's "
    'OdometryPublisher to the model and bridge it.'
)


def is_slotcar(plugin: Element) -> bool:
    name = plugin.attributes.get('name', '').strip()
    return name == 'slotcar' or library_of(plugin).lower().endswith(('slotcar', 'slotcarplugin'))


def slotcar(tags: Tags) -> list[Draft]:
    said = tags.fill_in(dict(zip(_NAMES, _DEFAULTS, strict=True)))
    drafts = rmf_robot(tags, 'the slotcar plugin', _NAMES, _ODOMETRY)
    tags.explain(_REASONS)
    drafts[0].remarks += [
        *said,
        'Keep the plugin, which drives the robot. It goes on reporting a battery_percent of its '
        'own in robot_state; have your fleet adapter read battery_state (0 to 1) instead.',
    ]
    return drafts

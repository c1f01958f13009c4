"""gazebo_ros_battery and its consumers, and brass_gazebo_battery, from which it grew."""

from __future__ import annotations

import re

from sim_power.battery.shared_settings import TECHNOLOGIES
from sim_power.core.errors import InputError
from sim_power.core.params.declaration import Param
from sim_power.core.rounding import rounded
from sim_power.importers.draft import Draft, ros_name
from sim_power.importers.linear_battery import carry_slope
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

CONSUMERS = {  # by a part of the library's name, most specific first
    'cmd_vel': 'cmd_vel_consumer',
    'motor': 'motor_consumer',
    'mechanical_energy': 'mechanical_energy_consumer',
    'battery': 'constant_consumer',
}
DEFAULT_STEP = 0.001  # seconds, Gazebo's

_AXES = ('x', 'y', 'z', 'roll', 'pitch', 'yaw')
_INERTIA = ('ixx', 'iyy', 'izz', 'ixy', 'ixz', 'iyz')
_GAZEBO_TOPIC = 'a Gazebo topic; bridge it to ROS'
_REASONS = {
    'link_name': 'no link is needed',
    'ros_node': 'each block is a node of its own',
    'allow_charging_gz_topic': f'{_GAZEBO_TOPIC} as ~/allow_charging',
    'ambient_temperature_gz_topic': f'{_GAZEBO_TOPIC}, and set ambient_temperature_topic',
    'gz_pose_topic': f'{_GAZEBO_TOPIC} as a Twist, and set cmd_vel_topic',
    'gz_twist_topic': f'{_GAZEBO_TOPIC}, and set cmd_vel_topic',
}


def ros_battery(tags: Tags, library: str, step: float) -> Draft:
    """Return the battery. `step` is the world's time step."""
    battery = Draft('battery', 'battery', tags, library)
    battery.carry('capacity', 'design_capacity', 'initial_charge', 'constant_coef')
    battery.require('capacity', 'capacity', "the pack's capacity in Ah")
    battery.require('constant_coef', 'constant_coef', 'the voltage when full')
    battery.limit_start('initial_charge', 'capacity')
    if 'initial_charge' not in battery.figures:
        battery.assumes('initial_charge is missing: it starts full, and there it was empty.')
    carry_slope(battery, 'linear_coef')
    battery.carry('smooth_current_tau', 'allow_charging', charge_current='charge_rate')
    _carry_heat(battery, step)
    _carry_resistance(battery)
    battery.carry('update_rate', 'frame_id', 'location', 'serial_number', 'num_cells')
    battery.carry('report_cell_voltage', 'report_cell_temperature')
    if tags.text('technology').upper() in TECHNOLOGIES:
        battery.carry('technology')
    else:
        tags.explain({'technology': f'not one of {", ".join(filter(None, TECHNOLOGIES))}'})
    tags.explain(_REASONS | {'battery_name': 'the node has a name of its own'})
    if 'gazebo_ros' in library:  # its ancestor published no BatteryState
        battery.default('update_rate', 1.0)
        if 'frame_id' not in battery.figures:
            battery.carry(frame_id='battery_name')
    return battery


def _carry_heat(battery: Draft, step: float) -> None:
    if battery.tags.word('temperature').lower() != 'nan':
        battery.carry('temperature')
    battery.carry('compute_temperature', 'ambient_temperature')
    battery.carry('heat_capacity', 'heat_dissipation_rate')
    battery.carry(ambient_temperature_topic='ambient_temperature_ros_topic')
    if not battery.values.get('compute_temperature'):
        return
    battery.default('heat_capacity', 1.0)
    battery.default('heat_dissipation_rate', 0.0)
    if rate := battery.values['heat_dissipation_rate']:
        battery.differs(
            f'heat_dissipation_rate is kept as written, {rate:g} W/K. The plugin lost that much at '
            f'every step of {step:g} s, so it really cooled at {rate / step:g} W/K.'
        )


def _carry_resistance(battery: Draft) -> None:
    tags, name = battery.tags, 'resistance_temperature_coeffs'
    battery.carry('compute_resistance')
    if not battery.values.get('compute_resistance'):
        battery.carry('resistance')
        tags.explain({name: 'compute_resistance is not true'})
        return
    tags.explain({'resistance': 'compute_resistance replaces it'})
    terms = [term for term in re.split('[,;]', tags.word(name)) if term]
    battery.set(name, terms, tag=name)
    if any(term != term.strip() for term in terms):
        battery.differs(f'All of {name} count; the plugin dropped those next to a space.')
    if 'temperature' not in battery.figures:
        battery.differs(
            'With no temperature the resistance goes by the ambient one; there it was zero.'
        )


def ros_consumer(tags: Tags, library: str, kind: str) -> Draft:
    name = tags.word('consumer_name') or tags.element.attributes.get('name') or kind
    consumer = Draft(kind, ros_name(name), tags, library)
    if kind == 'constant_consumer':
        consumer.carry('power_load', 'subscribe_ros_topic')
    else:
        consumer.carry('consumer_idle_power')
    if kind == 'cmd_vel_consumer':
        _carry_cmd_vel(consumer)
    elif kind == 'motor_consumer':
        _carry_motor(consumer)
    elif kind == 'mechanical_energy_consumer':
        consumer.carry('efficiency', 'friction', 'ignore_first_duration')
        _carry_body(consumer)
    consumer.carry('enabled', 'publish_ros_topic')
    tags.explain(_REASONS)
    return consumer


def _carry_cmd_vel(consumer: Draft) -> None:
    tags = consumer.tags
    consumer.carry(*(f'power_load_rate_{axis}' for axis in _AXES))
    consumer.carry(cmd_vel_topic='ros_cmd_vel_topic')
    if 'cmd_vel_topic' not in consumer.figures:
        consumer.assumes('It names no ROS topic, so it reads cmd_vel.')
    if tags.number('command_duration') == 0.0:
        tags.explain({'command_duration': 'there 0 ended a command at once; here it would hold it'})
    else:
        consumer.carry('command_duration')


def _carry_motor(consumer: Draft) -> None:
    consumer.carry('efficiency', 'joint_states_topic', default_effort='power_load_rate')
    if joints := consumer.tags.read_all('joint'):
        consumer.set('joints', joints, tag='joint')
    if 'default_effort' in consumer.figures:
        consumer.differs(
            'power_load_rate, in W per rad/s, is a torque, and stands as default_effort. '
            'It counts only where the joint states have no effort.'
        )
    else:
        consumer.needs(
            "Gazebo Harmonic's JointStatePublisher reports no effort: there, set wrench_topics."
        )


def _carry_body(consumer: Draft) -> None:
    """Take from the model what the plugin asked of the physics engine."""
    plugin, source = consumer.tags.element, consumer.tags.source
    consumer.needs('It needs odometry with a true height, on ground_truth/odom.')
    for world in plugin.above('world'):
        if text := world.text_at('gravity') or world.text_at('physics', 'gravity'):
            vector = Param('gravity', (), float, '')
            down = consumer.tags.parse('gravity', text.split()[-1:], vector)[0]
            consumer.set('gravity', abs(down), "The world's.")
    models = plugin.above('model', 'robot', 'include')[-1:]
    links = [link for model in models for link in model.below('link')]
    # A link with no stated mass has 1 kg in SDF, and none in URDF.
    unstated = 0.0 if plugin.above('robot') else 1.0
    masses = [_mass(link, source, unstated) for link in links]
    if not sum(masses) or any(any(model.below('include')) for model in models):
        raise InputError(
            f"{consumer.tags.place()}: {consumer.origin} needs the robot's mass, which this file "
            'does not give; import the whole model, with an <inertial><mass> in its links'
        )
    consumer.set('mass', rounded(sum(masses), 9), "The sum of the model's links.")
    for inertia in links[masses.index(max(masses))].at('inertial', 'inertia'):
        terms = [inertia.attributes.get(term) or inertia.text_at(term) or 0.0 for term in _INERTIA]
        consumer.set('inertia', terms, "The heaviest link's.")
    if sum(map(bool, masses)) > 1:
        consumer.needs("inertia is the heaviest link's alone", "add the others' share.")


def _mass(link: Element, source: str, unstated: float) -> float:
    for mass in link.at('inertial', 'mass'):
        text = mass.attributes.get('value', mass.text)
        return float(Tags(mass, source).parse('mass', text, Param('', 0.0, float, '', minimum=0)))
    return unstated

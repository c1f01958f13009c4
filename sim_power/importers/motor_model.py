"""A multicopter's rotors: Gazebo's MulticopterMotorModel, and its forebears in RotorS and PX4.

In each, a rotor turns at ω = the joint's speed × rotorVelocitySlowdownSim, against a torque of
motorConstant × momentConstant × ω².
"""

from __future__ import annotations

from collections import defaultdict

from sim_power.core.errors import InputError, quoted
from sim_power.core.notices import Notice
from sim_power.core.rounding import rounded
from sim_power.importers.draft import Draft
from sim_power.importers.plugins import MOTOR_PLUGINS, is_like, library_of, models_of
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

_THRUST, _MOMENT, _SLOWDOWN = 'motorConstant', 'momentConstant', 'rotorVelocitySlowdownSim'
_DEFAULTS = {_THRUST: 8.54858e-06, _MOMENT: 0.016, _SLOWDOWN: 10.0}  # the same in all three
_SPEED = (
    *('turningDirection', 'timeConstantUp', 'timeConstantDown', 'maxRotVelocity', 'reversible'),
    *('commandSubTopic', 'motorNumber', 'actuator_number', 'motorSpeedPubTopic', 'motorType'),
    *('robotNamespace', 'linkName', 'joint_control_pid'),
)
_REASONS = dict.fromkeys(_SPEED, "the joint's speed is read instead") | dict.fromkeys(
    ('rotorDragCoefficient', 'rollingMomentCoefficient'), 'it acts on the body, not on the shaft'
)


def is_rotor(plugin: Element) -> bool:
    is_motor = is_like(plugin, *MOTOR_PLUGINS)
    return is_motor and plugin.text_at('motorType') not in ('position', 'force')


def rotor_consumers(motors: list[Tags], battery: Draft) -> list[Draft]:
    """Return a consumer for each kind of propeller among one model's motor plugins."""
    kinds: dict[tuple[float, float], list[Tags]] = defaultdict(list)
    defaults = {tags: tags.fill_in(_DEFAULTS) for tags in motors}
    for tags in motors:
        if not tags.word('jointName'):
            raise InputError(f"{tags.place()}: the motor has no jointName; give its rotor's joint")
        torque = abs(tags.number(_THRUST) * tags.number(_MOMENT))
        kinds[rounded(torque, 9), tags.number(_SLOWDOWN, above=0)].append(tags)
    consumers = []
    for (torque, _), own in kinds.items():
        rotors = _consumer(own, torque, battery)
        rotors.notices.add(*(notice for tags in own for notice in defaults[tags]))
        consumers.append(rotors)
    return consumers


def _consumer(motors: list[Tags], torque: float, battery: Draft) -> Draft:
    first, *others = motors
    origin = library_of(first.element)[:60]
    rotors = Draft('rotor_consumer', 'rotors', first, origin, battery=battery, other_tags=others)
    joints = list(dict.fromkeys(tags.text('jointName') for tags in motors))
    rotors.set('joints', joints, tag='jointName')
    rotors.carry(rotor_velocity_slowdown=_SLOWDOWN)
    product = f'{_THRUST} × {_MOMENT}'
    torque = first.parse(product, torque, rotors.params['torque_coefficient'])
    if not torque:
        raise InputError(
            f'{first.place(_THRUST)}: {product} is 0, so these rotors would draw nothing; give '
            "the propeller's constants"
        )
    rotors.set('torque_coefficient', torque)
    rotors.needs(_joint_states_advice(first.element, joints))
    rotors.needs(
        'It draws the power of the shafts alone, as Gazebo knows no losses: set '
        'rotor_power_coefficient to 1 / efficiency, such as 1.25.'
    )
    if any(tags.number(name) < 0.0 for tags in motors for name in (_THRUST, _MOMENT)):
        rotors.assumes('A negative constant is taken for a mirrored propeller: its size counts.')
    if len(joints) < len(motors):
        rotors.assumes('Several motors name one joint, which counts once: check jointName.')
    for tags in motors:
        tags.explain(_REASONS)
    for tags in others:
        tags.list_only_beyond(first)
    if others and first.left_out():
        text = 'A tag that its motors share is listed for the first one only.'
        rotors.notices.add(Notice('setting_not_imported', '', text))
    return rotors


def _joint_states_advice(motor: Element, joints: list[str]) -> str:
    need = "It draws nothing without the rotors' speeds on joint_states"
    robot = next(iter(models_of(motor)), motor.parent or motor)
    publishers = [p for p in robot.below('plugin') if is_like(p, 'jointstatepublisher')]
    is_classic = not is_like(motor, 'multicoptermotormodel')
    if not publishers and is_classic:
        # The joint states of RotorS's multirotor_base plugin have no velocities.
        return f'{need}: add libgazebo_ros_joint_state_publisher.so, with a joint_name for each.'
    bridge = 'bridge {} (gz.msgs.Model) to joint_states (sensor_msgs/msg/JointState)'
    usual = '/world/WORLD/model/MODEL/joint_state'
    if not publishers:
        add = 'add gz-sim-joint-state-publisher-system to the model'
        return f'{need}: {add}, and {bridge.format(usual)}.'
    publisher = min(publishers, key=lambda plugin: len(_unpublished(plugin, joints)))
    topic = publisher.text_at('topic')
    fix = bridge.format(quoted(topic, 200) if topic else usual)
    if is_classic:
        fix = "set joint_states_topic if the model's joint state publisher uses another"
    if missing := _unpublished(publisher, joints):
        names = quoted(', '.join(missing), 200)
        fix = f'add {names} to the joints of the publisher on line {publisher.line}, and {fix}'
    return f'{need}: {fix}.'


def _unpublished(publisher: Element, joints: list[str]) -> list[str]:
    listed = [joint.text for joint in publisher.all('joint_name')]
    listed += publisher.text_at('jointName').replace(',', ' ').split()
    return [joint for joint in joints if joint not in listed] if listed else []


def stand_in_battery(motor: Tags) -> Draft:
    """Return a pack for a drone whose file has none, so that the result runs."""
    nothing = Element('plugin', motor.element.line, parent=motor.element.parent)
    battery = Draft('battery', 'battery', Tags(nothing, motor.source), 'a drone with no battery')
    for name, value in (('capacity', 5.0), ('constant_coef', 16.8), ('linear_coef', -3.6)):
        battery.set(name, value, 'A guess.')
    battery.set('guessed', True)
    text = (
        'The file has no battery, so this pack of 4 lithium cells and 5 Ah is a guess. '
        "Put in your drone's, add a constant_consumer for its electronics, and remove guessed."
    )
    battery.notices.add(Notice('battery_guessed', '', text))
    return battery

"""Project AirSim's battery sensor, from its JSON with comments."""

from __future__ import annotations

import math
import re
from typing import Any

from sim_power.core.errors import InputError, quoted
from sim_power.core.params.declaration import Param
from sim_power.core.rounding import rounded
from sim_power.importers.draft import Draft, DraftFile, check_count
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element, refuse_templates

SIMPLE, ROTOR_POWER = 'simple-discharge-mode', 'rotor-power-discharge-mode'
AIR_DENSITY = 1.225  # kg/m³, at which AirSim works out the power at any height
MAX_JSON_BYTES = 2**18  # json5 reads some 100 kB/s, and AirSim's largest example has 33 kB
ITEM = ''  # the name of an array's entries

# json5 refuses AirSim's # comments, and Python's True and False. The rest is matched to pass it by.
_NOT_JSON5 = re.compile(r'(#.*)|\b(True|False)\b|"(?:\\.|[^"\\\n])*"?|//.*|/\*(?s:.*?)(?:\*/|\Z)')


def import_airsim(text: str, source: str) -> DraftFile:
    root, found = _tree(ITEM, _parse(text, source)), DraftFile()
    robots: dict[Element, list[Tags]] = {}
    for number, sensor in enumerate(_batteries(root)):
        check_count(number, source)
        robot = (sensor.above(ITEM, 'robot-config') or [root])[-1]
        robots.setdefault(robot, []).append(Tags(sensor, source))
    if not robots:
        named = [config.text for config in root.below('robot-config') if config.text]
        fix = f'import its robot, {quoted(named[0])}' if named else 'import a robot config with one'
        raise InputError(f'{source}: has no Project AirSim sensor of "type": "battery"; {fix}')
    for robot, sensors in robots.items():
        drafts = [draft for tags in sensors for draft in _battery(tags, robot)]
        name = (robot.parent.text_at('name') if robot.parent else '') or robot.text_at('name')
        found.add_robot(drafts, name or 'robot', is_alone=len(robots) == 1)
    return found


def _as_typed(digits: str, base: int = 10) -> Any:
    return digits


def _parse(text: str, source: str) -> Any:
    """Return each object as a tuple of pairs, to keep repeated keys, and numbers as typed."""
    import json5  # only this format needs it

    if len(text) > MAX_JSON_BYTES:
        raise InputError(
            f'{source}: larger than the limit of {MAX_JSON_BYTES // 1024} KiB for JSON; '
            'import one robot config'
        )
    try:
        return json5.loads(
            _NOT_JSON5.sub(lambda m: '' if m[1] else m[2].lower() if m[2] else m[0], text) + ' ',
            object_pairs_hook=tuple,
            parse_float=str,
            parse_int=_as_typed,
            parse_constant=str,
        )
    except RecursionError:
        raise InputError(f'{source}: nested too deep; check that it is the right file') from None
    except ValueError as error:
        refuse_templates(text, source)
        line, _, problem = str(error).removeprefix('<string>:').partition(' ')
        raise InputError(
            f'{source}:{line}: not valid JSON ({problem}); '
            'check commas, double quotes and brackets, and write numbers with a decimal point'
        ) from None


def _tree(name: str, value: Any, parent: Element | None = None, path: str = '') -> Element:
    element = Element(name, 0, parent=parent, key=path.lstrip('.') or 'the top level')
    if isinstance(value, tuple):
        element.children = [_tree(k, v, element, f'{path}.{k[:60]}') for k, v in value]
    elif isinstance(value, list):
        element.children = [_tree(ITEM, v, element, f'{path}[{i}]') for i, v in enumerate(value)]
    elif value is not None:
        element.text = str(value).lower() if isinstance(value, bool) else value.strip()
    return element


def _batteries(root: Element) -> list[Element]:
    kinds = (kind for kind in root.below('type') if kind.text.lower() == 'battery')
    return list(dict.fromkeys(kind.parent for kind in kinds if kind.parent))


def _battery(tags: Tags, robot: Element) -> list[Draft]:
    battery = Draft('battery', 'battery', tags, 'the battery sensor')
    tags.word('type')
    tags.explain({'id': 'the node has a name of its own'})
    modes = Param('', '', str, '', choices=(SIMPLE, ROTOR_POWER))
    simple = tags.read('battery-mode', modes) == SIMPLE
    battery.set('mode', 'simple_discharge' if simple else 'energy')
    battery.carry(total_capacity='total-battery-capacity')
    battery.default('total_capacity', 100.0)
    battery.carry(capacity_on_start='battery-capacity-on-start')
    battery.default('capacity_on_start', 100.0)
    battery.limit_start('capacity_on_start', 'total_capacity')
    battery.carry(frame_id='parent-link')
    if tags.switch('enabled') is False:
        battery.set('time_scale', 0.0, 'The sensor was not enabled. Remove this to let it drain.')
        battery.differs('It was not enabled, so time_scale: 0.0 freezes its charge.')
    battery.needs(
        "Capacities are joules. AirSim has no voltage: set nominal_voltage to the pack's, for true "
        'volts, amps and Ah. The percentage is 0 to 1, not 0 to 100.'
    )
    if simple:
        battery.carry(drain_rate='battery-drain-rate-on-start')
        battery.default('drain_rate', 0.02)
        tags.explain({'rotor-power-coefficient': f'only {ROTOR_POWER} uses it'})
        return [battery]
    tags.explain({'battery-drain-rate-on-start': f'only {SIMPLE} uses it'})
    return [battery, *_rotors(battery, robot)]


def _rotors(battery: Draft, robot: Element) -> list[Draft]:
    """Return a consumer for each kind of propeller."""
    groups: dict[float, list[str]] = {}
    source = battery.tags.source
    for number, actuator in enumerate(robot.at('actuators', ITEM)):
        check_count(number, source)
        tags = Tags(actuator, source)
        if tags.text('type') == 'rotor' and tags.switch('enabled') is not False:
            for settings in actuator.all('rotor-settings')[-1:]:
                torque = _torque_coefficient(Tags(settings, source))
                groups.setdefault(torque, []).append(tags.word('name'))
    consumers = []
    for torque, names in (groups or {0.0: []}).items():
        rotors = Draft('rotor_consumer', 'rotors', battery.tags, 'its rotors', battery=battery)
        rotors.carry(rotor_power_coefficient='rotor-power-coefficient')
        if torque:
            rotors.set('torque_coefficient', torque, 'coeff-of-torque × ρ × diameter⁵ / (2π)³.')
            rotors.set('rotor_velocity_slowdown', 1.0, 'Its rotors turn at their true speed.')
        else:
            rotors.needs('The file gives no propeller: set torque_coefficient.')
        if names and all(names):
            rotors.set('joints', names, "The actuators' names.")
        rotors.needs("It needs the rotors' speeds, in rad/s, on joint_states.")
        consumers.append(rotors)
    return consumers


def _torque_coefficient(rotor: Tags) -> float:
    """Return N·m per (rad/s)². AirSim's torque is C ρ n² D⁵ / 2π, with n in turns a second."""
    coefficient = rotor.number('coeff-of-torque', 0.0, minimum=0)
    diameter = rotor.number('propeller-diameter', 0.0, minimum=0)
    return rounded(coefficient * AIR_DENSITY * diameter**5 / math.tau**3, 6)

"""An Open-RMF fleet's configuration: its YAML file, or the parameters of its adapter's node."""

from __future__ import annotations

import re
from collections import defaultdict

from sim_power.core.errors import InputError, quoted
from sim_power.importers.draft import Draft, Findings, Tags, check_count, ros_name, unique
from sim_power.importers.rmf import Names, rmf_robot
from sim_power.importers.tree import Element
from sim_power.importers.yaml_reader import Leaf

_NESTED = Names(
    'battery_system.voltage',
    'battery_system.capacity',
    'battery_system.charging_current',
    'mechanical_system.mass',
    'mechanical_system.moment_of_inertia',
    'mechanical_system.friction_coefficient',
    'ambient_system.power',
)
_FLAT = Names(  # rmf_fleet_adapter's full_control node
    'battery_voltage',
    'battery_capacity',
    'battery_charging_current',
    'mass',
    'inertia',
    'friction_coefficient',
    'ambient_power_drain',
)
_TOOLS = ('tool_system.power', 'cleaning_system.power', 'tool_power_drain')
_THRESHOLD = 'recharge_threshold'
_FIGURES = {*_NESTED, *_FLAT, *_TOOLS, _THRESHOLD}
_SECTIONS = {name.partition('.')[0] for name in _FIGURES if '.' in name}
_TITLES = ('name', 'fleet_name')
_MARKS = ('battery_system', _FLAT.charge_current, _FLAT.power)  # keys that only a fleet has
_KEY = re.compile(rf'^[^#\n]*\b(rmf_fleet|{"|".join(_MARKS)})["\']?[ \t]*[:.]', re.M)
_ABOUT_POWER = re.compile('batter|power|charg|system', re.I)
_PLANNER = "only Open-RMF's planner goes by it; this battery always drains"
_REASONS = {
    'account_for_battery_drain': _PLANNER,
    'drain_battery': _PLANNER,
    'recharge_soc': 'the battery charges to 100% unless the robot leaves the dock',
    'retreat_to_charger_interval': 'the fleet adapter decides when to charge',
    'limits': 'the motion comes from odometry',
    'robots': 'nothing under it is read; run the file for each, with --robots',
}
_ODOMETRY = (
    'If yours is elsewhere, set odometry_topic in drive and inertia. A slotcar publishes none, '
    'but gazebo.launch.py adds it.'
)


def is_fleet(text: str) -> bool:
    return bool(_KEY.search(text))


def import_fleet_file(leaves: list[Leaf], source: str) -> Findings:
    """Import each fleet of a YAML file, whatever keys it is wrapped in."""
    holders = {leaf.path[: leaf.path.index(m)] for leaf in leaves for m in _MARKS if m in leaf.path}
    if not holders:
        raise InputError(
            f'{source}: has no battery_system; under rmf_fleet, write one out with voltage, '
            'capacity and charging_current'
        )
    fleets: dict[tuple[str, ...], list[Leaf]] = defaultdict(list)
    others = {}
    for leaf in leaves:
        starts = (leaf.path[:depth] for depth in range(1, len(leaf.path)))
        if holder := next((start for start in starts if start in holders), None):
            fleets[holder].append(leaf)
        elif leaf.path[1:]:
            others[leaf.path[1]] = leaf.lines[1]
    found = _import([_flat(own, len(holder), source) for holder, own in fleets.items()], source)
    wrappers = {holder[1] for holder in holders if holder[1:]}
    if keys := [
        f'{quoted(k, 40)} (line {line})' for k, line in others.items() if k not in wrappers
    ]:
        more = f' and {len(keys) - 10} more' if keys[10:] else ''
        found.remarks.append(
            f'Not carried over, from outside the fleet: {", ".join(keys[:10])}{more}.'
        )
    return found


def _flat(leaves: list[Leaf], depth: int, source: str) -> Element:
    """Return a fleet's settings as one level of tags, with names such as battery_system.voltage."""
    settings: dict[str, Element] = {}
    for path, lines, text, is_alias in leaves:
        end = min(depth + (2 if path[depth] in _SECTIONS else 1), len(path))
        name, line = '.'.join(path[depth:end]), lines[end - 1]
        if is_alias and (name in _FIGURES | _SECTIONS or '<<' in path[depth:end]):
            raise InputError(
                f'{source}:{line}: YAML aliases are not read; write {quoted(text)} out'
            )
        if not text and not path[end:] and path[-1][:1].isdigit():  # as in {capacity: 30,5}
            raise InputError(
                f'{source}:{line}: {quoted(path[-1])} stands alone; '
                'write numbers with a decimal point and no comma'
            )
        setting = Element(name, line, text)
        if path[end:]:
            setting.text, setting.children = '', [Element(path[end], line)]
        first = settings.setdefault(name, setting)
        # Of two keys, Open-RMF's C++ takes the first and its Python the last.
        if name in _FIGURES and first.text != setting.text:
            raise InputError(
                f'{source}:{line}: {name} is also given on line {first.line}; keep one'
            )
    return Element(
        leaves[0].path[depth - 1], leaves[0].lines[depth - 1], children=[*settings.values()]
    )


def import_fleet_launch(root: Element, source: str) -> Findings:
    """Import each fleet adapter to which an XML launch file gives the figures."""
    given: dict[Element | None, list[Element]] = defaultdict(list)
    for tag in ('arg', 'param', 'let'):
        for item in root.below(tag):
            value = item.attributes.get('value', item.attributes.get('default', '')).strip()
            given[item.parent].append(Element(item.attributes.get('name', ''), item.line, value))
    fleets = [
        Element(holder.name, holder.line, children=settings)
        for holder, settings in given.items()
        # Where the values are substitutions, it only passes on figures from elsewhere.
        if holder and any(s.name in _MARKS and s.text[:1] not in ('', '$') for s in settings)
    ]
    if not fleets:
        raise InputError(
            f'{source}: is a launch file with no figures of an Open-RMF fleet; import the '
            "fleet's YAML file, or the robot's SDF"
        )
    return _import(fleets, source)


def _import(fleets: list[Element], source: str) -> Findings:
    found = Findings()
    taken: set[str] = set()
    for fleet in fleets:
        title = next(filter(None, map(fleet.text_at, _TITLES)), 'fleet')
        drafts = _fleet(Tags(fleet, source))
        if len(fleets) > 1:
            namespace = unique(f'/{ros_name(title)}', taken)
            for draft in drafts:
                draft.namespace = namespace
        found.drafts += drafts
        check_count(len(found.drafts), source)
    return found


def _fleet(tags: Tags) -> list[Draft]:
    settings = tags.element.children
    is_nested = any(setting.name.partition('.')[0] in _SECTIONS for setting in settings)
    drafts = rmf_robot(tags, 'the fleet', _NESTED if is_nested else _FLAT, _ODOMETRY)
    battery = drafts[0]
    battery.carry(low_percentage=_THRESHOLD)
    if 'low_percentage' in battery.entries:
        battery.notes['low_percentage'] = f"The fleet's {_THRESHOLD}."
        if battery.values['low_percentage'] < battery.params['critical_percentage'].default:
            battery.carry(critical_percentage=_THRESHOLD)
    for name in _TOOLS:
        if watts := tags.number(name, 0.0, minimum=0, unit='W'):
            drafts.append(_tool(battery, watts, name))
    for setting in settings:
        if setting.name not in _FIGURES and not _ABOUT_POWER.search(setting.name):
            setting.text = ''  # it may be a password
            tags.explain({setting.name: 'not about power'})
    tags.explain(_REASONS)
    return drafts


def _tool(battery: Draft, watts: float, name: str) -> Draft:
    tool = Draft('constant_consumer', 'tool', battery.tags, name, battery=battery)
    tool.set('power_load', watts, tag=name)
    tool.set('enabled', False)
    tool.remarks.append(
        f'Open-RMF counts its {watts:g} W only in tasks that use the tool, such as cleaning, so it '
        'starts off: publish true on its ~/enable for those.'
    )
    return tool

"""An Open-RMF fleet's configuration: its YAML file, or the parameters of its adapter's node."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from sim_power.core.errors import InputError, first_few, quoted
from sim_power.core.params.yaml_tree import ALIAS, documents
from sim_power.importers.draft import Draft, DraftFile
from sim_power.importers.rmf import FLAT, NESTED, rmf_robot
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

MOST_DOTS = 4  # at which one key is split

_NULLS = ('~', 'null', 'Null', 'NULL')

_TOOLS = ('tool_system.power', 'cleaning_system.power', 'tool_power_drain')
_THRESHOLD = 'recharge_threshold'
_FIGURES = {*NESTED, *FLAT, *_TOOLS, _THRESHOLD}
_SECTIONS = {name.partition('.')[0] for name in _FIGURES if '.' in name}
_TITLES = ('name', 'fleet_name')
_MARKS = ('battery_system', FLAT.charge_current, FLAT.power)  # keys that only a fleet has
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


class Leaf(NamedTuple):
    """A value of a YAML file, which is read flat, as ROS writes a.b and a: {b} for one name."""

    path: tuple[str, ...]  # the document's number, then keys and positions in lists
    lines: tuple[int, ...]  # of each part of the path
    text: str
    is_alias: bool  # which is never followed


def is_fleet(text: str) -> bool:
    return bool(_KEY.search(text))


def import_fleet_file(text: str, source: str) -> DraftFile:
    """Import each fleet of a YAML file, whatever keys it is wrapped in."""
    roots = enumerate(documents(text, source))
    leaves = [leaf for number, root in roots for leaf in _leaves(root, (str(number),), (1,))]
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
    keys = [f'{quoted(k, 40)} (line {line})' for k, line in others.items() if k not in wrappers]
    if keys:
        found.leaves_out(f'Not carried over, from outside the fleet: {first_few(keys, 10)}.')
    return found


def _leaves(node: yaml.Node, path: tuple[str, ...], lines: tuple[int, ...]) -> Iterator[Leaf]:
    """Yield every scalar as text. Null, {} and [] are empty, and repeated keys are all kept."""
    if isinstance(node, yaml.ScalarNode):
        is_null = not node.style and node.value in _NULLS
        yield Leaf(path, lines, '' if is_null else node.value.strip(), node.tag == ALIAS)
    elif not node.value:
        yield Leaf(path, lines, '', False)
    elif isinstance(node, yaml.SequenceNode):
        for number, item in enumerate(node.value):
            yield from _leaves(item, (*path, str(number)), (*lines, item.start_mark.line + 1))
    else:
        for key, value in node.value:
            parts = key.value.split('.', MOST_DOTS) if isinstance(key, yaml.ScalarNode) else ['?']
            line = key.start_mark.line + 1
            yield from _leaves(value, (*path, *parts), lines + (line,) * len(parts))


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


def import_fleet_launch(root: Element, source: str) -> DraftFile:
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


def _import(fleets: list[Element], source: str) -> DraftFile:
    found = DraftFile()
    for fleet in fleets:
        title = next(filter(None, map(fleet.text_at, _TITLES)), 'fleet')
        found.add_robot(_fleet(Tags(fleet, source)), title, is_alone=len(fleets) == 1)
    return found


def _fleet(tags: Tags) -> list[Draft]:
    settings = tags.element.children
    is_nested = any(setting.name.partition('.')[0] in _SECTIONS for setting in settings)
    drafts = rmf_robot(tags, 'the fleet', NESTED if is_nested else FLAT, _ODOMETRY)
    battery = drafts[0]
    battery.carry(low_percentage=_THRESHOLD, note=f"The fleet's {_THRESHOLD}.")
    if battery.values.get('low_percentage', 1.0) < battery.params['critical_percentage'].default:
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
    tool.needs(
        f'Open-RMF counts its {watts:g} W only in tasks that use the tool, such as cleaning, so it '
        'starts off: publish true on its ~/enable for those.'
    )
    return tool

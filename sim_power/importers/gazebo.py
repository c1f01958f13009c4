"""Finding the battery plugins of an SDF, URDF or world file, and joining them up."""

from __future__ import annotations

import re

from sim_power.errors import InputError, quoted
from sim_power.importers import ros_battery
from sim_power.importers.draft import Draft, Findings, Tags, check_count, ros_name, unique
from sim_power.importers.linear_battery import (
    linear_battery,
    remark_on_run_time,
    system_load,
)
from sim_power.importers.tree import Element
from sim_power.params.declaration import Param

_MODELS = ('model', 'robot', 'include')
_CONSUMER = re.compile(r'(gazebo_ros_)?(cmd_vel_|motor_|mechanical_energy_)?(battery_)?consumer')
_INPUT_TOPICS = ('cmd_vel_topic', 'joint_states_topic')


def import_gazebo(root: Element, source: str) -> Findings:
    found = Findings()
    overcounting: list[Draft] = []  # batteries that fix_issue_225 concerns
    for plugin in root.below('plugin'):
        library, name = _library(plugin), plugin.attributes.get('name', '').strip()
        if 'LinearBatteryPlugin' in plugin.attributes.get('element_id', ''):
            raise InputError(
                f'{source}:{plugin.line}: this only alters the battery of an included model; '
                "import that model, or the output of 'gz sdf -p FILE'"
            )
        if library == 'LinearBatteryPlugin':  # Gazebo Classic's
            found.drafts += linear_battery(Tags(plugin, source), classic=True)
        elif 'linearbatteryplugin' in library.lower() or name.endswith('::LinearBatteryPlugin'):
            drafts = linear_battery(Tags(plugin, source), classic=False)
            found.drafts += drafts
            overcounting.append(drafts[0])
        elif library.endswith('battery_discharge'):
            step = _time_step(root, source)
            found.drafts.append(ros_battery.ros_battery(Tags(plugin, source), library, step))
        elif kind := _consumer_kind(library):
            found.drafts.append(ros_battery.ros_consumer(Tags(plugin, source), library, kind))
        elif plugin.text_at('power_load') and plugin.text_at('battery_name'):
            short = ros_name(name.rpartition(':')[2].lower())
            found.drafts.append(system_load(Tags(plugin, source), short, library[:60]))
        elif 'contactloadcellarray' in library:
            found.remarks.append(f'Line {plugin.line} has load cells: import their .ini file.')
        elif library.endswith('gazebo_ros_battery'):
            found.remarks.append(
                f'The plugin on line {plugin.line} is not carried over: the gazebo_ros_battery '
                "that import reads is ctu-vras's, whose library ends in battery_discharge."
            )
        elif re.search('battery|consumer', library + name, re.I):
            found.remarks.append(
                f'The plugin {quoted(library or name)} (line {plugin.line}) is not one that '
                'import knows, and is not carried over.'
            )
        check_count(len(found.drafts) + len(found.remarks), source)
    batteries = [draft for draft in found.drafts if draft.kind == 'battery']
    if not batteries:
        raise InputError(f'{source}: {_why_no_battery(root, found)}')
    _name_robots(batteries)
    for consumer in found.drafts:
        if consumer.kind != 'battery':
            _join(consumer, batteries)
    for battery in overcounting:
        loads = (draft.values for draft in found.drafts if draft.battery is battery)
        remark_on_run_time(battery, sum(load.get('power_load', 0.0) for load in loads))
    return found


def _library(plugin: Element) -> str:
    name = plugin.attributes.get('filename', '').strip().rpartition('/')[2]
    return name.removeprefix('lib').partition('.')[0]


def _consumer_kind(library: str) -> str | None:
    kinds = (kind for part, kind in ros_battery.CONSUMERS.items() if part in library)
    return next(kinds, None) if _CONSUMER.fullmatch(library) else None


def _time_step(root: Element, source: str) -> float:
    for step in root.below('max_step_size'):
        return float(
            Tags(step, source).parse(step.name, step.text, Param('', 0.0, float, '', above=0))
        )
    return ros_battery.DEFAULT_STEP


def _why_no_battery(root: Element, found: Findings) -> str:
    if found.drafts:
        return 'has consumers but no battery plugin; import a file that has both'
    fix = 'import the file that has LinearBatteryPlugin or gazebo_ros_battery'
    if uris := [include.text_at('uri') for include in root.below('include')]:
        fix += f' (included files, such as {quoted(uris[-1])}, are not opened)'
    return ' '.join([f'has no battery plugin outside comments; {fix}.', *found.remarks[:3]])


def _models(draft: Draft) -> list[Element]:
    """Return the models that a plugin lies in, outermost first."""
    return draft.tags.element.above(*_MODELS)


def _model_name(model: Element) -> str:
    included = model.text_at('name') or model.text_at('uri').rstrip('/').rpartition('/')[2]
    return ros_name(model.attributes.get('name') or included or 'robot')


def _stated_namespace(tags: Tags) -> str:
    parts = tags.word('robotNamespace').split('/')
    return ''.join(f'/{ros_name(part)}' for part in parts if part)


def _name_robots(batteries: list[Draft]) -> None:
    """Give each model a namespace, unless there is only one: its file then suits any robot."""
    owners = {tuple(_models(battery)): '' for battery in batteries}
    taken: set[str] = set()
    if len(owners) > 1:
        for models in owners:
            owners[models] = unique('/' + ('/'.join(map(_model_name, models)) or 'world'), taken)
    for battery in batteries:
        battery.namespace = _stated_namespace(battery.tags) or owners[tuple(_models(battery))]


def _join(consumer: Draft, batteries: list[Draft]) -> None:
    """Put a consumer on the battery that it names, looking in its own model first."""
    tags = consumer.tags
    if not consumer.battery:
        name, link, models = tags.word('battery_name'), tags.text('link_name'), _models(consumer)
        own = [battery for battery in batteries if _models(battery) == models]
        named = [b for b in own or batteries if b.tags.text('battery_name') == name]
        named = [b for b in named if b.tags.text('link_name') == link] or named
        if not named and len(own) == 1:
            named = own
            consumer.remarks.append(f"No battery is named {quoted(name)}: it uses its model's.")
        if len(named) != 1:
            raise InputError(
                f'{tags.place("battery_name")}: {len(named)} batteries are named {quoted(name)}; '
                "make this battery_name match one battery's"
            )
        consumer.battery = named[0]
    consumer.namespace = consumer.battery.namespace
    stated = _stated_namespace(tags)
    if stated not in ('', consumer.namespace):
        consumer.remarks.append(f"It runs in its battery's namespace, not in {stated}.")
        for name in _INPUT_TOPICS:
            if name in consumer.params:
                topic = consumer.values.get(name, consumer.params[name].default)
                consumer.set(name, topic if topic[0] in '/~' else f'{stated}/{topic}')

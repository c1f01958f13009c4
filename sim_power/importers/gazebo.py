"""Finding the plugins of an SDF, URDF or world file that concern power, and joining them up."""

from __future__ import annotations

import re

from sim_power.core.errors import InputError, quoted
from sim_power.core.params.declaration import Param
from sim_power.importers import ros_battery, space_ros
from sim_power.importers.description.loading import Description
from sim_power.importers.draft import Draft, Findings, Tags, check_count, ros_name, unique
from sim_power.importers.gazebo_extras import Extras
from sim_power.importers.linear_battery import (
    linear_battery,
    remark_on_run_time,
    system_load,
)
from sim_power.importers.plugins import is_like, library_of, models_of
from sim_power.importers.slotcar import is_slotcar
from sim_power.importers.tree import Element

_CONSUMER = re.compile(r'(gazebo_ros_)?(cmd_vel_|motor_|mechanical_energy_)?(battery_)?consumer')
_INPUT_TOPICS = ('cmd_vel_topic', 'joint_states_topic')


def import_gazebo(description: Description, remarks: list[str]) -> Findings:
    found = Findings(remarks=remarks)
    plugins = _plugins(description, found)
    for plugin in plugins:
        _read_plugin(plugin, description, found)
        check_count(len(found.drafts) + len(found.remarks), description.path)
    Extras(description, found).add(plugins)
    batteries = found.batteries
    if not batteries:
        raise InputError(f'{description.path}: {_why_no_battery(description, found)}')
    _name_robots(batteries)
    for consumer in found.drafts:
        if consumer.kind != 'battery':
            _join(consumer, batteries)
    for battery in batteries:
        if _is_gz_battery(battery.tags.element):
            loads = (draft.values for draft in found.drafts if draft.battery is battery)
            remark_on_run_time(battery, sum(load.get('power_load', 0.0) for load in loads))
    found.remarks += _about_includes(description, batteries)
    return found


def _plugins(description: Description, found: Findings) -> list[Element]:
    """Return the file's own plugins if a battery is among them, or else its includes' too."""
    plugins = list(description.root.below('plugin'))
    own = [plugin for plugin in plugins if description.file_of(plugin) == description.path]
    if not any(map(_is_battery, own)):
        return plugins
    passed_over = (
        description.where(plugin)
        for plugin in plugins
        if description.file_of(plugin) != description.path
        and (
            _is_battery(plugin)
            or is_like(plugin, 'consumer', space_ros.SENSOR_POWER, *space_ros.SOURCES)
            or plugin.text_at('power_load')
        )
    )
    if places := list(dict.fromkeys(passed_over)):
        found.remarks.append(
            'warning: this file has a battery of its own, so the batteries and loads of the files '
            f'that it includes are not carried over ({", ".join(places[:5])}); to have them all, '
            "import the output of 'gz sdf -p FILE'."
        )
    return own


def _is_gz_battery(plugin: Element) -> bool:
    library, name = library_of(plugin), plugin.attributes.get('name', '').strip()
    if library == 'LinearBatteryPlugin':  # Gazebo Classic's
        return False
    return 'linearbatteryplugin' in library.lower() or name.endswith('::LinearBatteryPlugin')


def _is_battery(plugin: Element) -> bool:
    return (
        library_of(plugin) == 'LinearBatteryPlugin'
        or _is_gz_battery(plugin)
        or is_like(plugin, space_ros.BATTERY)
        or library_of(plugin).endswith('battery_discharge')
        or is_slotcar(plugin)
    )


def _read_plugin(plugin: Element, description: Description, found: Findings) -> None:
    library, name = library_of(plugin), plugin.attributes.get('name', '').strip()
    source = description.file_of(plugin)
    if 'LinearBatteryPlugin' in plugin.attributes.get('element_id', ''):
        raise InputError(
            f'{source}:{plugin.line}: this only alters the battery of an included model; '
            "import that model, or the output of 'gz sdf -p FILE'"
        )
    if library == 'LinearBatteryPlugin' or _is_gz_battery(plugin):
        found.drafts += linear_battery(Tags(plugin, source), classic=not _is_gz_battery(plugin))
    elif library.endswith('battery_discharge'):
        step = _time_step(description.root, description.path)
        found.drafts.append(ros_battery.ros_battery(Tags(plugin, source), library, step))
    elif _is_battery(plugin):
        return  # one of the extras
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


def _consumer_kind(library: str) -> str | None:
    kinds = (kind for part, kind in ros_battery.CONSUMERS.items() if part in library)
    return next(kinds, None) if _CONSUMER.fullmatch(library) else None


def _time_step(root: Element, source: str) -> float:
    for step in root.below('max_step_size'):
        return float(
            Tags(step, source).parse(step.name, step.text, Param('', 0.0, float, '', above=0))
        )
    return ros_battery.DEFAULT_STEP


def _why_no_battery(description: Description, found: Findings) -> str:
    if found.drafts:
        return 'has consumers but no battery plugin; import a file that has both'
    fix = "import the file that has the robot's battery, slotcar or rotor plugins"
    uris = [include.text_at('uri') for include in description.root.below('include')]
    if uris and not description.failed:
        fix += f' (included files, such as {quoted(uris[-1])}, are not opened)'
    unread = description.not_read(description.failed[::-1])  # a world's scenery comes first
    return ' '.join(
        [f'has no battery plugin outside comments; {fix}.', *found.remarks[:3], *unread]
    )


def _about_includes(description: Description, batteries: list[Draft]) -> list[str]:
    """Tell of the includes that may hide or alter a part of these robots, or a robot like them."""
    robots = {model for battery in batteries for model in _models(battery)[:1]}
    are_included = any(battery.tags.source != description.path for battery in batteries)
    unread = [
        include
        for include in description.failed
        if are_included or robots.intersection([include, *models_of(include)])
    ]
    remarks = description.not_read(unread)
    for change in description.root.below('experimental:params'):
        if any(change.below('plugin')):
            remarks.append(
                f'warning: the changes to plugins at {description.where(change)} are not applied; '
                "import the output of 'gz sdf -p FILE'."
            )
    return remarks


def _models(draft: Draft) -> tuple[Element, ...]:
    return models_of(draft.tags.element)


def _model_name(model: Element) -> str:
    included = model.text_at('name') or model.text_at('uri').rstrip('/').rpartition('/')[2]
    return ros_name(included or model.attributes.get('name') or 'robot')


def _stated_namespace(tags: Tags) -> str:
    parts = tags.word('robotNamespace').split('/')
    return ''.join(f'/{ros_name(part)}' for part in parts if part)


def _name_robots(batteries: list[Draft]) -> None:
    """Give each model a namespace, unless there is only one: its file then suits any robot."""
    owners = {_models(battery): '' for battery in batteries}
    taken: set[str] = set()
    if len(owners) > 1:
        for models in owners:
            owners[models] = unique('/' + ('/'.join(map(_model_name, models)) or 'world'), taken)
    for battery in batteries:
        battery.namespace = _stated_namespace(battery.tags) or owners[_models(battery)]


def _join(consumer: Draft, batteries: list[Draft]) -> None:
    """Put a consumer on the battery that it names, looking in its own model first."""
    tags = consumer.tags
    if not consumer.battery:
        name, link, models = tags.word('battery_name'), tags.text('link_name'), _models(consumer)
        batteries = [b for b in batteries if not is_slotcar(b.tags.element)] or batteries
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
    # A motor's robotNamespace is that of its commands in Gazebo.
    stated = '' if consumer.kind == 'rotor_consumer' else _stated_namespace(tags)
    if stated not in ('', consumer.namespace):
        consumer.remarks.append(f"It runs in its battery's namespace, not in {stated}.")
        for name in _INPUT_TOPICS:
            if name in consumer.params:
                topic = consumer.values.get(name, consumer.params[name].default)
                consumer.set(name, topic if topic[0] in '/~' else f'{stated}/{topic}')

"""The topics that a model's plugins state, as names that suit any namespace."""

from __future__ import annotations

import re

from sim_power.core.errors import quoted
from sim_power.core.params.declaration import Param, SettingError
from sim_power.importers.description.model import Model, stated
from sim_power.importers.sketch import Figure, guess
from sim_power.importers.tree import Element

USUAL_ODOMETRY = guess('odom', 'the usual name')
_TOPIC = Param('topic', '', str, '', topic=True)
_REMAP = re.compile(r'(?:\S*/)?odom(?:etry)?\s*:=\s*(\S+)')


def odometry_topic(model: Model, drive: list[Element]) -> Figure:
    """Return the topic of the drive's plugins, or of any plugin if the drive has none."""
    for plugin in drive or model.plugins:
        space = plugin.text_at('ros', 'namespace') or plugin.text_at('robotNamespace')
        if plugin in drive[:1] and space.strip('/'):
            model.doubts.append(
                f'Run the nodes in the namespace {quoted(space)}, as at {model.where(plugin)}.'
            )
        remaps = (_REMAP.fullmatch(remap.text) for remap in plugin.at('ros', 'remapping'))
        names = [remap[1] for remap in remaps if remap]
        names += [
            tag.text for tag in stated(plugin, 'odom_topic', 'odometry_topic', 'odometryTopic')
        ]
        if names and (topic := relative_topic(model, plugin, names[0])):
            return topic
    if model.at('ros2_control') and not drive:
        return guess('odom', "ros2_control's drive publishes on CONTROLLER/odom unless remapped")
    return USUAL_ODOMETRY


def relative_topic(model: Model, plugin: Element, name: str) -> Figure | None:
    where, relative = model.where(plugin), name.strip('/')
    try:
        _TOPIC.parse(relative)
    except SettingError:
        model.doubts.append(
            f"The topic {quoted(name)} ({where}) is no ROS name; set your bridge's."
        )
        return None
    if name.startswith('/') and '/' in relative:
        model.doubts.append(
            f'The topic {quoted(name, 100)} ({where}) is written as a relative name. Change it if '
            'your bridge renames it, or if the nodes run in a namespace.'
        )
        return guess(relative, f'the plugin at {where}, but see the warning above')
    return Figure(relative, f'from the plugin at {where}') if relative else None

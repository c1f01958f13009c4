"""Telling what a Gazebo plugin is, and which model it belongs to."""

from __future__ import annotations

from sim_power.importers.tree import Element

MOTOR_PLUGINS = ('multicoptermotormodel', 'gazebomotormodel')


def name_of(element: Element) -> str:
    return element.attributes.get('name', '').strip()


def library_of(plugin: Element) -> str:
    name = plugin.attributes.get('filename', '').strip().rpartition('/')[2]
    return name.removeprefix('lib').partition('.')[0]


def is_like(plugin: Element, *words: str) -> bool:
    """Tell whether a plugin's library or class has one of these words, however it is spelt."""
    name = plugin.attributes.get('name', '')
    # Gazebo Classic's plugins are named freely, so only a class's name tells what one is.
    text = plugin.attributes.get('filename', '').rpartition('/')[2] + (name if '::' in name else '')
    letters = ''.join(filter(str.isalpha, text.lower()))
    return any(word in letters for word in words)


def is_true(text: str) -> bool:
    return text.strip().lower() in ('true', '1')


def models_of(element: Element) -> tuple[Element, ...]:
    """Return the models that an element lies in, outermost first, without merged ones."""
    models = element.above('model', 'robot', 'include')
    return tuple(m for m in models if m is models[0] or not is_true(m.attributes.get('merge', '')))

"""Describing what the package offers its users, in plain values that a release's record holds."""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path

import sim_power
from sim_power.cli.main import make_parser
from sim_power.params.declaration import params_of
from sim_power.system.kinds import KINDS

RELEASE = Path(__file__).parents[1] / 'release/b1e662a'
# Kinds that start on their defaults need no more than their name.
EVERY_NODE = {name: {'kind': name} for name in KINDS} | {
    'battery_bank': {'kind': 'battery_bank', 'batteries': ['battery'], 'policy': 'priority'},
    'dock_detector': {'kind': 'dock_detector', 'pose_source': 'odometry'},
    'load_cell_array': {
        'kind': 'load_cell_array',
        'load_cell_names': ['a', 'b', 'c'],
        'load_cell_x': [0.0, 1.0, 0.0],
        'load_cell_y': [0.0, 0.0, 1.0],
    },
}


def released(name):
    return json.loads((RELEASE / f'{name}.json').read_text(encoding='utf-8'))


def signature(function):
    """Return each argument's name, kind and default, as in 'rows KEYWORD_ONLY = 0'."""
    arguments = inspect.signature(function).parameters.values()
    return [
        f'{a.name} {a.kind.name}' + ('' if a.default is a.empty else f' = {a.default!r}')
        for a in arguments
    ]


def public_name(name):
    """Describe a function by its signature, and a class by its bases and public members."""
    thing = getattr(sim_power, name)
    if not inspect.isclass(thing):
        return {'call': signature(thing)}
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    ours = [base for base in thing.__mro__ if base.__module__.startswith('sim_power')]
    names = {field.name for field in fields}
    for base in ours:
        names.update(vars(base), inspect.get_annotations(base))
    members = {}
    for member in sorted(member for member in names if not member.startswith('_')):
        value = getattr(thing, member, None)
        members[member] = signature(value) if inspect.isroutine(value) else None
    return {
        'call': None if issubclass(thing, Exception) else signature(thing),
        'builtin_bases': [base.__name__ for base in thing.__mro__ if base.__module__ == 'builtins'],
        'abstract': sorted(getattr(thing, '__abstractmethods__', ())),
        'members': members,
    }


def command(name):
    """Describe each flag of a command under every spelling, and each positional by its place."""
    (commands,) = (
        a for a in make_parser(name)._actions if isinstance(a, argparse._SubParsersAction)
    )
    described, place = {}, 0
    for action in commands.choices[name]._actions:
        place += not action.option_strings
        for spelling in action.option_strings or [f'argument {place}']:
            described[spelling] = {
                'values': action.nargs,
                'default': action.default,
                'required': action.required,
                'choices': action.choices and list(action.choices),
            }
    return described


def parameters(kind):
    return {
        name: {
            'type': param.item.__name__ + ('[]' if param.is_list else ''),
            'default': repr(param.default),
            'read_only': param.read_only,
            'range': [str(param.minimum), str(param.above), str(param.maximum)],
            'choices': list(param.choices),
        }
        for name, param in params_of(KINDS[kind].settings_type).items()
    }


def endpoints(observer, name):
    """Return the topics and services of a running node in the root namespace, a line for each."""
    lines = {
        f'serves {service} {types[0]}'
        for service, types in observer.get_service_names_and_types_by_node(name, '/')
    }
    for topic, _ in observer.get_topic_names_and_types():
        for verb, found in (
            ('publishes', observer.get_publishers_info_by_topic(topic)),
            ('subscribes', observer.get_subscriptions_info_by_topic(topic)),
        ):
            for info in (info for info in found if info.node_name == name):
                qos = f'{info.qos_profile.reliability.name} {info.qos_profile.durability.name}'
                lines.add(f'{verb} {topic} {info.topic_type} {qos}')
    return lines

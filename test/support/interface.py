"""Describing what the package offers its users, in plain values that a release's record holds."""

import argparse
import json
import sys
from pathlib import Path

from sim_power.cli.main import make_parser
from sim_power.config.kinds import KINDS
from sim_power.core.params.declaration import params_of
from support.cell_logs import drive, save
from support.drives import rover_log, table, wander

RELEASES = Path(__file__).parents[1] / 'release'
RELEASE = RELEASES / '6b8b61a'  # the latest, whose docs are the promise
COMMAND = [sys.executable, '-m', 'sim_power']


def released(name, release=RELEASE):
    return json.loads((release / f'{name}.json').read_text(encoding='utf-8'))


def command_parsers():
    (commands,) = (a for a in make_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return commands.choices


def command(name):
    """Describe each flag of a command under every spelling, and each positional by its place."""
    described, place = {}, 0
    for action in command_parsers()[name]._actions:
        place += not action.option_strings
        for spelling in action.option_strings or [f'argument {place}']:
            described[spelling] = {
                'takes_a_value': action.nargs != 0,
                'required': action.required,
                'choices': list(action.choices or ()),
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


def key_paths(value, above=''):
    """Return the keys of a JSON value at every depth, as in 'logs.log'. A list adds no level."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, above)}
    items = value.items() if isinstance(value, dict) else ()
    return {p for key, item in items for p in (above + key, *key_paths(item, f'{above}{key}.'))}


def write_logs(folder):
    """Write the measured logs that the recorded command lines name."""
    save(drive(length=400), folder / 'cell.csv')
    for seed in range(2):
        rover_log(folder / f'drive_{seed}.csv', seed, idle=50.0)
    time, speed = wander(0)
    table(folder / 'rested.csv', time_s=time, voltage_v=24.8, current_a=-speed)


def watch_a_system(graph):
    """Return the JSON of `monitor` and `top`, on a system that gives them all their keys."""
    from sensor_msgs.msg import BatteryState

    graph.run(RELEASE / 'watched.yaml')
    states, foreign = graph.battery(), graph.node.create_publisher(BatteryState, 'foreign', 1)
    monitor = graph.spawn(*COMMAND, 'monitor', '--duration', 30, '--json')
    graph.wait_for(lambda: 'watching /battery_state' in monitor.output)
    graph.play(15, step=1)
    states.now()
    assert graph.set('cell', power=200.0).successful
    graph.play(30, step=1)
    top = graph.spawn(*COMMAND, 'top', '--json')
    graph.wait_for(
        lambda: not (top.is_running or monitor.is_running),
        lambda: foreign.publish(BatteryState(percentage=64.0)),
    )
    outputs = {'monitor': monitor.output, 'top': top.output}
    return {name: json.loads(text[text.index('{\n') :]) for name, text in outputs.items()}

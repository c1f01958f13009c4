"""From a source file to a checked, commented parameter file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sim_power.config.configuration import configure_system
from sim_power.config.nodes import SystemConfig
from sim_power.core.errors import InputError
from sim_power.core.files import read_text
from sim_power.core.params import reader
from sim_power.core.params.reader import Block, Entry
from sim_power.core.params.writer import comment, yaml_block
from sim_power.importers.airsim import import_airsim
from sim_power.importers.description.loading import Description
from sim_power.importers.draft import Draft, Findings, Tags, unique
from sim_power.importers.gazebo import import_gazebo
from sim_power.importers.ini_reader import read_ini
from sim_power.importers.json_reader import read_json
from sim_power.importers.rmf_fleet import import_fleet_file, import_fleet_launch, is_fleet
from sim_power.importers.tree import MAX_BYTES, refuse_templates
from sim_power.importers.xml_reader import read_xml
from sim_power.importers.yaml_reader import read_yaml
from sim_power.importers.yarp import import_yarp

MAX_INI_BYTES = MAX_YAML_BYTES = 2**20


class Imported(NamedTuple):
    text: str  # the parameter file
    system: SystemConfig
    report: list[str]  # lines on what differs and what is left out, as in its comments


def import_file(path: str | Path) -> Imported:
    return import_text(read_text(path, MAX_BYTES), str(path), open_includes=True)


def import_text(text: str, source: str, open_includes: bool = False) -> Imported:
    found = _find(text, source, open_includes)
    _wire(found.drafts)
    # Planned with the source's lines first, so that an error points at what the user can edit.
    configure_system([_block(draft) for draft in found.drafts])
    report = list(found.remarks)
    parts = [''.join(map(comment, [f'Imported from {Path(source).name}.', *found.remarks]))]
    listed: set[Tags] = set()
    for draft in found.drafts:
        own = [tags for tags in (draft.tags, *draft.other_tags) if tags not in listed]
        listed.update(own)
        said = [*draft.remarks, *(f'Not carried over: {x}' for t in own for x in t.left_out())]
        report += [f'{draft.namespace}/{draft.name}:', *(f'  - {x}' for x in said)] if said else []
        included = '' if draft.tags.source == source else f' of {_short(draft.tags.source)}'
        header = [f'From {draft.origin}, line {draft.tags.element.line}{included}.', *said]
        values = {'kind': draft.kind, **draft.values}
        parts.append(yaml_block(_pattern(draft), values, dict(_notes(draft)), header))
    written = '\n'.join(parts)
    if len(written.encode()) > reader.MAX_BYTES:
        raise InputError(f'{source}: too much for one parameter file; import fewer models at once')
    system = configure_system(reader.parse_blocks(written, source))
    return Imported(written, system, report + [f'warning: {text}' for text in system.notices])


def _short(path: str) -> str:
    return '/'.join(Path(path).parts[-2:])  # most models' files are named model.sdf


def _find(text: str, source: str, open_includes: bool) -> Findings:
    """Tell the format by the text, since names such as .world.xml and .conf say little."""
    start = text.lstrip()[:1]
    if start == '<':
        return _find_in_xml(text, source, open_includes)
    if len(text) <= MAX_INI_BYTES and re.search(r'^[ \t]*\[ *driver *\]', text, re.I | re.M):
        return import_yarp(read_ini(text, source), source)
    if is_fleet(text) and not re.search(r'"type"\s*:\s*"battery"', text, re.I):
        if len(text) > MAX_YAML_BYTES:
            raise InputError(
                f'{source}: larger than the limit of 1 MiB for YAML; '
                'copy rmf_fleet into a file of its own'
            )
        return import_fleet_file(read_yaml(text, source), source)
    if start and start in '{[/#' and 'ros__parameters' not in text and re.search('"\\s*:', text):
        return import_airsim(read_json(text, source), source)
    if re.search('<(plugin|sdf|robot)\\b', text):
        refuse_templates(text, source)
        raise InputError(
            f'{source}: has XML inside other text, such as a script; '
            'copy the model, or just its battery plugins, into a file of its own'
        )
    if 'ros__parameters' in text:
        raise InputError(f'{source}: is a parameter file already; give it to sim-power check')
    raise InputError(
        f'{source}: not a file that import knows; give it an SDF, URDF or world file, '
        'an Open-RMF fleet config, a Project AirSim robot config, or a YARP .ini with a '
        '[DRIVER] group'
    )


def _find_in_xml(text: str, source: str, open_includes: bool) -> Findings:
    root = read_xml(text, source)
    if root.all('launch') and not any(root.below('plugin')):
        return import_fleet_launch(root, source)
    try:
        description, remarks = Description(source, root, open_includes), []
    except InputError as error:  # the file's own plugins are still worth having
        description = Description(source, read_xml(text, source), expand=False)
        remarks = [f'warning: no included file was read: {error}.']
    return import_gazebo(description, remarks)


def _wire(drafts: list[Draft]) -> None:
    """Give every node a name of its own, and a robot's further batteries buses of their own."""
    taken: set[str] = set()
    for draft in sorted(drafts, key=lambda draft: draft.kind != 'battery'):
        draft.name = unique(f'{draft.namespace}/{draft.name}', taken).rpartition('/')[2]
        battery = draft.battery or draft
        if battery.kind == 'battery' and (number := battery.name.removeprefix('battery')):
            draft.set('power_bus', f'power{number}')
            if draft is battery:
                draft.set('state_topic', f'{battery.name}_state')


def _pattern(draft: Draft) -> str:
    return f'{draft.namespace or "/**"}/{draft.name}'


def _block(draft: Draft) -> Block:
    place = draft.tags.place()
    return Block(_pattern(draft), place, {'kind': Entry(draft.kind, place), **draft.entries})


def _notes(draft: Draft) -> Iterator[tuple[str, str]]:
    """Describe each parameter, with its unit and how it was worked out."""
    for name in draft.entries:
        param = draft.params[name]
        about = f'({param.unit}) {param.description}' if param.unit else param.description
        yield name, f'{about} {draft.notes.get(name, "")}'

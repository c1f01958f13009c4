"""Importing a file of any format that is known."""

from __future__ import annotations

import re
from pathlib import Path

from sim_power.core.errors import InputError
from sim_power.core.files import read_text
from sim_power.importers.airsim import import_airsim
from sim_power.importers.draft import DraftFile
from sim_power.importers.gazebo import import_gazebo
from sim_power.importers.rmf_fleet import import_fleet_file, import_fleet_launch, is_fleet
from sim_power.importers.tree import MAX_BYTES, refuse_templates
from sim_power.importers.writing import Written, write_import
from sim_power.importers.xml_reader import read_xml
from sim_power.importers.yarp import import_yarp

MAX_INI_BYTES = MAX_YAML_BYTES = 2**20


def import_file(path: str | Path) -> Written:
    return import_text(read_text(path, MAX_BYTES), str(path), open_includes=True)


def import_text(text: str, source: str, open_includes: bool = False) -> Written:
    return write_import(_find(text, source, open_includes), source)


def _find(text: str, source: str, open_includes: bool) -> DraftFile:
    """Tell the format by the text, since names such as .world.xml and .conf say little."""
    start = text.lstrip()[:1]
    if start == '<':
        root = read_xml(text, source)
        if root.all('launch') and not any(root.below('plugin')):
            return import_fleet_launch(root, source)
        return import_gazebo(root, source, open_includes)
    if len(text) <= MAX_INI_BYTES and re.search(r'^[ \t]*\[ *driver *\]', text, re.I | re.M):
        return import_yarp(text, source)
    if is_fleet(text) and not re.search(r'"type"\s*:\s*"battery"', text, re.I):
        if len(text) > MAX_YAML_BYTES:
            raise InputError(
                f'{source}: larger than the limit of 1 MiB for YAML; '
                'copy rmf_fleet into a file of its own'
            )
        return import_fleet_file(text, source)
    if start and start in '{[/#' and 'ros__parameters' not in text and re.search('"\\s*:', text):
        return import_airsim(text, source)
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

"""The values that ROS arguments carry: `-p` rules and `--params-file` files.

A launch file hands these to every node in a group, so they may well be meant for another package.
"""

from __future__ import annotations

from pathlib import Path

import yaml

from sim_power.core.errors import InputError, quoted
from sim_power.core.files import read_text
from sim_power.core.params.reader import COMMAND_LINE, MAX_BYTES, Block, Entry, parse_any_blocks
from sim_power.core.params.yaml_tree import documents

LAUNCH_FILE_PREFIX = 'launch_params_'  # launch_ros writes a Node's dictionary to such a file


def parameter_rule(rule: str, flag: str = '-p') -> Block:
    """Read [NODE:]NAME:=VALUE. A node is matched in any namespace, unless it starts with /."""
    target, found, text = rule.partition(':=')
    node, _, name = target.strip().rpartition(':')
    if not found or not name:
        raise InputError(f'{flag} {quoted(rule)}: write NAME:=VALUE')
    pattern = node if node.startswith('/') else f'/**/{node}'.rstrip('/')
    return Block(pattern, COMMAND_LINE, {name: Entry(_value(text), flag)}, lenient=True)


def parameter_file(path: str) -> list[Block]:
    """Read a file that may be empty, as rcl allows; it then gives one empty block."""
    blocks = parse_any_blocks(read_text(path, MAX_BYTES), path) or [Block('/**', path)]
    for block in blocks:
        block.lenient = Path(path).name.startswith(LAUNCH_FILE_PREFIX)
    return blocks


def _value(text: str) -> str | list[str]:
    """Read a YAML scalar or flat list. Other text stays as typed, for its parameter to judge."""
    try:
        root = documents(text, '')[-1]
    except (InputError, IndexError):
        return text.strip()
    if isinstance(root, yaml.ScalarNode):
        return str(root.value)
    items = root.value if isinstance(root, yaml.SequenceNode) else [root]
    is_flat = all(isinstance(item, yaml.ScalarNode) for item in items)
    # In [1; 2] the semicolons part the entries, which only the parameter knows.
    if is_flat and not (text.startswith('[') and ';' in text):
        return [item.value for item in items]
    return text.strip()

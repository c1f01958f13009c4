"""Rewrite the tables of nodes.md and notices.md from the source: `make docs`.

A table of parameters stands between `<!-- parameters: NAME -->` and `<!-- end -->`. NAME is a kind
of node, a battery mode, or one of the shared groups in `tables`.
"""

from __future__ import annotations

import re
from pathlib import Path

from sim_power.battery.modes import REGISTERED
from sim_power.battery.settings import BatterySettings
from sim_power.battery.shared_settings import CommonSettings, FaultSettings, SharedSettings
from sim_power.config.kinds import KINDS
from sim_power.core.notice_codes import GROUPS
from sim_power.core.params.declaration import BusSettings, Param, Settings, params_of
from sim_power.core.params.writer import yaml_value
from sim_power.devices.consumers.base import ConsumerSettings
from sim_power.devices.sources.base import SourceSettings

PAGE = Path(__file__).with_name('nodes.md')
NOTICES_PAGE = PAGE.with_name('notices.md')
CODES_START = '<!-- codes -->\n'
MARKED = re.compile(r'(<!-- parameters: (\w+) -->\n).*?(<!-- end -->)', re.S)
HEADING = '| Parameter | Type | Default | Unit | Range | Description |\n|---|---|---|---|---|---|\n'
ROS_TYPES = {bool: 'bool', int: 'integer', float: 'double', str: 'string'}


def own_params(group: type[Settings], documented: list[type[Settings]]) -> list[Param]:
    """Return a group's parameters, less those that it inherits from a documented group."""
    bases = [base for base in documented if base is not group and issubclass(group, base)]
    inherited = {name for base in bases for name in params_of(base)}
    inherited -= vars(group).get('__annotations__', {}).keys()  # which it declares afresh
    return [param for name, param in params_of(group).items() if name not in inherited]


def tables() -> dict[str, list[Param]]:
    """Return the parameters of every table that the page must have, by its marker's name."""
    groups: dict[str, type[Settings]] = {
        'every_node': BusSettings,
        'every_mode': CommonSettings,
        'battery_faults': FaultSettings,
        'every_pack': SharedSettings,
        'every_consumer': ConsumerSettings,
        'every_source': SourceSettings,
        **{mode.name: mode.settings_type for mode in REGISTERED},
        **{name: kind.settings_type for name, kind in KINDS.items() if name != 'battery'},
    }
    documented = list(groups.values())
    found = {name: own_params(group, documented) for name, group in groups.items()}
    found['every_pack'] = own_params(BatterySettings, documented) + found['every_pack']
    return found


def row(param: Param) -> str:
    ros_type = ROS_TYPES[param.item]
    if param.is_list:
        ros_type += ' array'
    default = 'unset' if param.is_optional else f'`{yaml_value(param.default)}`'
    about = param.description
    if param.read_only:
        about += ' Read-only.'
    return (
        f'| `{param.name}` | {ros_type} | {default} | {param.unit} | {param.allowed} | {about} |\n'
    )


def generated(text: str) -> str:
    bodies = {name: HEADING + ''.join(map(row, params)) for name, params in tables().items()}
    return MARKED.sub(lambda match: match[1] + bodies[match[2]] + match[3], text)


def with_codes(text: str) -> str:
    """Return notices.md with a table for each group of codes after its mark."""
    page = text.partition(CODES_START)[0] + CODES_START
    for title, codes in GROUPS.items():
        page += f'\n## {title}\n\n| Code | Kind | Meaning |\n|---|---|---|\n'
        for kind, meanings in zip(('right', 'assumption', 'fault'), codes, strict=True):
            page += ''.join(f'| `{code}` | {kind} | {text} |\n' for code, text in meanings.items())
    return page


if __name__ == '__main__':
    NOTICES_PAGE.write_text(with_codes(NOTICES_PAGE.read_text(encoding='utf-8')), encoding='utf-8')
    PAGE.write_text(generated(PAGE.read_text(encoding='utf-8')), encoding='utf-8')

"""Rewrite the parameter tables of nodes.md from the parameters' declarations: `make docs`."""

from __future__ import annotations

import re
from pathlib import Path

from sim_power.battery import settings as battery
from sim_power.consumers.base import ConsumerSettings
from sim_power.params.declaration import BusSettings, Param, params_of
from sim_power.params.writer import yaml_value
from sim_power.system.kinds import KINDS

PAGE = Path(__file__).with_name('nodes.md')
MARKED = re.compile(r'(<!-- parameters: (\w+) -->\n).*?(<!-- end -->)', re.S)
GROUPS = {
    **{name: kind.settings_type for name, kind in KINDS.items()},
    **{group.__name__: group for group in (BusSettings, ConsumerSettings, *battery.GROUPS)},
}


def row(param: Param) -> str:
    default = 'unset' if param.is_optional else f'`{yaml_value(param.default)}`'
    about = param.description + ' Read-only.' * param.read_only
    return f'| `{param.name}` | {default} | {param.unit} | {param.allowed} | {about} |\n'


def table(name: str) -> str:
    """List a group's parameters, less those that a shared table has listed."""
    group = GROUPS[name]
    shared = [b for b in (ConsumerSettings, BusSettings) if b is not group and issubclass(group, b)]
    listed = params_of(shared[0]) if shared else {}
    rows = (row(param) for param in params_of(group).values() if param.name not in listed)
    return '| Parameter | Default | Unit | Range | |\n|---|---|---|---|---|\n' + ''.join(rows)


def generated(text: str) -> str:
    return MARKED.sub(lambda match: match[1] + table(match[2]) + match[3], text)


if __name__ == '__main__':
    PAGE.write_text(generated(PAGE.read_text(encoding='utf-8')), encoding='utf-8')

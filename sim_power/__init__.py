"""The power system of a simulated robot. The names in `__all__` are the public Python API."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim_power.api import Result, simulate, size
    from sim_power.cli.own_devices import Consumer, Source
    from sim_power.core.errors import InputError
    from sim_power.core.inputs import Input
    from sim_power.core.messages import BadMessage, finite
    from sim_power.core.notices import Notice
    from sim_power.core.params.declaration import param
    from sim_power.devices.consumers.base import ConsumerSettings
    from sim_power.devices.sources.base import SourceSettings
    from sim_power.logs.profile import Profile
    from sim_power.system.power_system import PowerSystem
    from sim_power.system.snapshot import Snapshot
    from sim_power.system.summary import Summary

__all__ = [
    'BadMessage',
    'Consumer',
    'ConsumerSettings',
    'Input',
    'InputError',
    'Notice',
    'PowerSystem',
    'Profile',
    'Result',
    'Snapshot',
    'Source',
    'SourceSettings',
    'Summary',
    'finite',
    'param',
    'simulate',
    'size',
]

# Imported on first use, so that a node never pays for the offline tools.
_MODULES = {
    'BadMessage': 'core.messages',
    'Consumer': 'cli.own_devices',
    'ConsumerSettings': 'devices.consumers.base',
    'Input': 'core.inputs',
    'InputError': 'core.errors',
    'Notice': 'core.notices',
    'PowerSystem': 'system.power_system',
    'Profile': 'logs.profile',
    'Result': 'api',
    'Snapshot': 'system.snapshot',
    'Source': 'cli.own_devices',
    'SourceSettings': 'devices.sources.base',
    'Summary': 'system.summary',
    'finite': 'core.messages',
    'param': 'core.params.declaration',
    'simulate': 'api',
    'size': 'api',
}


def __getattr__(name: str) -> Any:
    if name == '__version__':
        return importlib.import_module(f'{__name__}.core.files').package_version()
    if name not in _MODULES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(importlib.import_module(f'{__name__}.{_MODULES[name]}'), name)

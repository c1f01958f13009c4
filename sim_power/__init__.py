"""The power system of a simulated robot. The names in `__all__` are the public Python API."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim_power.bus.sources.base import Source, SourceSettings
    from sim_power.consumers.base import Consumer, ConsumerSettings
    from sim_power.errors import InputError
    from sim_power.inputs import Input
    from sim_power.logs.profile import Profile
    from sim_power.messages import BadMessage, finite
    from sim_power.missions.api import simulate, size
    from sim_power.missions.results import Result
    from sim_power.params.declaration import param

__all__ = [
    'BadMessage',
    'Consumer',
    'ConsumerSettings',
    'Input',
    'InputError',
    'Profile',
    'Result',
    'Source',
    'SourceSettings',
    'finite',
    'param',
    'simulate',
    'size',
]

# Imported on first use, so that a node never pays for the offline tools.
_MODULES = {
    'BadMessage': 'messages',
    'Consumer': 'consumers.base',
    'ConsumerSettings': 'consumers.base',
    'Input': 'inputs',
    'InputError': 'errors',
    'Profile': 'logs.profile',
    'Result': 'missions.results',
    'Source': 'bus.sources.base',
    'SourceSettings': 'bus.sources.base',
    'finite': 'messages',
    'param': 'params.declaration',
    'simulate': 'missions.api',
    'size': 'missions.api',
}


def __getattr__(name: str) -> Any:
    if name == '__version__':
        return importlib.import_module(f'{__name__}.files').package_version()
    if name not in _MODULES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(importlib.import_module(f'{__name__}.{_MODULES[name]}'), name)

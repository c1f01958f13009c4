"""The power system of a simulated robot. The names in `__all__` are the public Python API."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim_power.core.errors import InputError
    from sim_power.core.inputs import Input
    from sim_power.core.messages import BadMessage, finite
    from sim_power.core.params.declaration import param
    from sim_power.devices.consumers.base import Consumer, ConsumerSettings
    from sim_power.devices.sources.base import Source, SourceSettings
    from sim_power.logs.profile import Profile
    from sim_power.planning.api import simulate, size
    from sim_power.planning.results import Result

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
    'BadMessage': 'core.messages',
    'Consumer': 'devices.consumers.base',
    'ConsumerSettings': 'devices.consumers.base',
    'Input': 'core.inputs',
    'InputError': 'core.errors',
    'Profile': 'logs.profile',
    'Result': 'planning.results',
    'Source': 'devices.sources.base',
    'SourceSettings': 'devices.sources.base',
    'finite': 'core.messages',
    'param': 'core.params.declaration',
    'simulate': 'planning.api',
    'size': 'planning.api',
}


def __getattr__(name: str) -> Any:
    if name == '__version__':
        return importlib.import_module(f'{__name__}.core.files').package_version()
    if name not in _MODULES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(importlib.import_module(f'{__name__}.{_MODULES[name]}'), name)

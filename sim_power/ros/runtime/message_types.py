"""Finding a message class by its name."""

from __future__ import annotations

import importlib
from typing import Any

from sim_power.errors import InputError, nearest


def message_class(type_name: str) -> Any:
    package, _, name = type_name.replace('/msg/', '/').partition('/')
    try:
        module = importlib.import_module(f'{package}.msg')
    except ImportError:
        raise InputError(
            f'the message type {type_name} is not installed; install {package} and source it'
        ) from None
    if not hasattr(module, name):
        guess = nearest(name, (known for known in dir(module) if known[0].isupper()))
        fix = f'did you mean {guess}?' if guess else 'check the name'
        raise InputError(f'{package} has no message {name}; {fix}')
    return getattr(module, name)

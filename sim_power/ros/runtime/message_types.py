"""Finding a message class by its name, and what its fields say of its size."""

from __future__ import annotations

import importlib
from typing import Any

from sim_power.core.errors import InputError, nearest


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


def can_be_large(message_type: Any) -> bool:
    """Tell whether a type holds a list of no fixed length, as an image or a point cloud does."""
    fields = message_type.get_fields_and_field_types().values()
    if any(field.startswith('sequence<') for field in fields):
        return True
    nested = (field.partition('[')[0] for field in fields if '/' in field)
    return any(can_be_large(message_class(name)) for name in nested)

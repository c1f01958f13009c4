"""Writing a parameter file as text, and planning it."""

import pytest

from sim_power.config.configuration import configure_system
from sim_power.core.errors import InputError
from sim_power.core.params.reader import parse_blocks


def block(pattern, *lines):
    return f'{pattern}:\n  ros__parameters:\n' + ''.join(f'    {line}\n' for line in lines)


def plan_of(text, *namespaces):
    return configure_system(parse_blocks(text, 'f.yaml'), namespaces or ('',))


def error_of(text, *namespaces):
    with pytest.raises(InputError) as caught:
        plan_of(text, *namespaces)
    return str(caught.value)

"""What every command prints alike: errors, warnings, JSON and durations."""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Callable
from typing import Any

from sim_power.errors import InputError, printable

BAD_INPUT = 2
INTERRUPTED = 130


def exit_code_of(action: Callable[[], int]) -> int:
    """Run a command, turning bad input into one line on stderr."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, 'reconfigure'):
            stream.reconfigure(errors='backslashreplace')
    try:
        return action()
    except InputError as error:
        print(f'error: {printable(error)}', file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would complain again as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def warn(text: str) -> None:
    print(f'warning: {printable(text)}', file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    """Print one object. NaN and infinity, which JSON lacks, become null."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [clean(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(clean(result), indent=2))


def duration(seconds: float) -> str:
    """Word a time span the way people say it: 45 s, 12 min 5 s, 3 h 20 min."""
    if not math.isfinite(seconds):
        return 'unlimited'
    minutes, whole = divmod(round(seconds), 60)
    if minutes >= 60:
        return '{} h {} min'.format(*divmod(round(seconds / 60), 60))
    return f'{minutes} min {whole} s' if minutes else f'{seconds:.3g} s'

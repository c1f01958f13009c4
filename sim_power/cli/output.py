"""What every command prints alike: errors, warnings, JSON, durations and a run's figures."""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from sim_power.core.caller import on_the_command_line
from sim_power.core.errors import InputError, number_of, printable
from sim_power.core.notices import Notice

BAD_INPUT = 2
INTERRUPTED = 130


def exit_code_of(action: Callable[[], int]) -> int:
    """Run a command, turning bad input and output that cannot be written into a line on stderr."""
    # A stream that was closed is None, and `print` would put stderr's lines on stdout.
    sys.stdout = sys.stdout or open(os.devnull, 'w')  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, 'w')  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, 'reconfigure'):
            stream.reconfigure(errors='backslashreplace')
    try:
        with on_the_command_line():
            code = action()
        with _writing(sys.stdout):
            sys.stdout.flush()
        return code
    except BrokenPipeError:
        return 0  # a command that prints until its reader has had enough
    except (InputError, OSError) as error:
        with suppress(InputError):
            say(f'error: {printable(error)}', sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        # Python would try what is left again as it exits, complain, and change the exit code.
        for stream in (sys.stdout, sys.stderr):
            with suppress(InputError), _writing(stream):
                stream.flush()


def say(text: str, stream: TextIO | None = None) -> None:
    """Print a line. If the reader has gone, as `head` does, the command goes on to its verdict."""
    stream = stream or sys.stdout
    with _writing(stream):
        print(text, file=stream, flush=True)


@contextmanager
def _writing(stream: TextIO) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        with open(os.devnull, 'w') as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(
                f'the output cannot be written ({error.strerror}); send it somewhere else'
            ) from None


def warn(notice: Notice) -> None:
    say(f'warning: {printable(notice)} [{notice.code}]', sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    """Print one object. NaN and infinity, which JSON lacks, become null."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [clean(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    say(json.dumps(clean(result), indent=2))


def duration(seconds: float) -> str:
    """Word a time span the way people say it: 45 s, 12 min 5 s, 3 h 20 min."""
    if not math.isfinite(seconds):
        return 'unlimited'
    minutes, whole = divmod(round(seconds), 60)
    if minutes >= 60:
        return '{} h {} min'.format(*divmod(round(seconds / 60), 60))
    return f'{minutes} min {whole} s' if minutes else f'{seconds:.3g} s'


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Print names and their figures. A cell is a rich Text, or a string that is shown as it is."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD)
    for i, heading in enumerate(headings):
        table.add_column(heading, justify='right' if i else 'left', overflow='fold')
    for row in rows:
        table.add_row(*(printable(cell) if isinstance(cell, str) else cell for cell in row))
    console = Console(highlight=False, markup=False, emoji=False)
    with console.capture() as capture:
        console.print(table)
    say(capture.get().removesuffix('\n'))


def print_run(opening: str, figures: Mapping[str, Any], decimals: int = 0) -> None:
    """Print a run's dockings, its charge, any cut-off and each consumer's energy."""
    from rich.text import Text

    count, used = figures['dockings'], figures['consumers_wh']
    say(f'{opening}: {number_of(count, "docking")}.')
    say(
        f'Lowest charge {figures["min_percentage"]:.{decimals}%}, '
        f'final charge {figures["final_percentage"]:.{decimals}%}.'
    )
    if figures.get('cutoff'):
        say(f'Cut off after {duration(figures["cutoff_at_s"])}: {printable(figures["cutoff"])}.')
    total = sum(used.values())
    *rows, last = (
        (name, f'{wh:.3f}', f'{wh / total:.0%}' if total > 0.0 else '-')
        for name, wh in [*used.items(), ('total', total)]
    )
    print_table(('Consumer', 'Wh', 'Share'), [*rows, [Text(cell, 'bold') for cell in last]])

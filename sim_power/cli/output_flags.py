"""The flags that name a file to write. A command gets a path to write to only from here."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sim_power.core.marks import PICTURE, Format
from sim_power.core.outputs import Output, claimed


def add_output(parser: argparse.ArgumentParser, form: Format, *flags: str, **how: Any) -> None:
    """Declare a flag that names a file to write, and with the first of them --force."""
    forms = parser.get_default('output_formats') or {}
    name = parser.add_argument(*flags, **how).dest
    parser.set_defaults(output_formats=forms | {name: form})
    if not forms:
        parser.add_argument(
            '--force',
            action='store_true',
            help='replace a file that this command did not write, or that was edited since',
        )


def add_plot(parser: argparse.ArgumentParser, what: str) -> None:
    add_output(parser, PICTURE, '--plot', metavar='FILE', help=f'draw {what}: .png, .svg or .pdf')


@contextmanager
def output_files(
    args: argparse.Namespace, inputs: Iterable[str | Path], edits_output: bool = False
) -> Iterator[argparse.Namespace]:
    """Claim the outputs, and yield under each flag's name where to write it, or None.

    With `edits_output`, what is written for -o keeps the file that is there.
    """
    outputs = {
        name: Output(path, form, edits_output and name == 'output')
        for name, form in args.output_formats.items()
        if (path := getattr(args, name)) is not None
    }
    with claimed(args.command, list(outputs.values()), inputs, args.force) as scratches:
        places = dict.fromkeys(args.output_formats) | dict(zip(outputs, scratches, strict=True))
        yield argparse.Namespace(**places)

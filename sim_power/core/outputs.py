"""The one rule for every file that a command writes.

A command replaces only its own earlier output, unless it is forced. It never replaces an input,
or a file of an input bag.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from sim_power.core.errors import InputError
from sim_power.core.files import whole_file
from sim_power.core.marks import Format

BAG_METADATA = 'metadata.yaml'
BAG_FILE = re.compile(r'(.*\.(?:mcap|db3))(\.zstd?)?', re.IGNORECASE | re.DOTALL)


class Output(NamedTuple):
    path: str | Path
    format: Format
    is_edit: bool = False  # what is written is this very file, with some values changed


@contextmanager
def claimed(
    command: str, outputs: Sequence[Output], inputs: Iterable[str | Path], force: bool
) -> Iterator[list[Path]]:
    """Refuse what the rule forbids, or yield a scratch path for each output.

    Enter it before the work, so that a refusal wastes none. The outputs are replaced only if the
    block ends without an error.
    """
    inputs = list(inputs)
    with ExitStack() as stack:
        scratches, stamps = [], []
        for index, output in enumerate(outputs):
            output.format.check_name(output.path)
            if any(is_same_file(output.path, other.path) for other in outputs[:index]):
                raise InputError(f'{output.path}: is also the other output; name another file')
            scratches.append(stack.enter_context(whole_file(output.path)))
            stamps.append(_stamp(output.path))
            _check(command, output, inputs, force)
        yield scratches
        for output, scratch, stamp in zip(outputs, scratches, stamps, strict=True):
            if _stamp(output.path) != stamp and not is_replaceable(command, output):
                raise InputError(
                    f'{output.path}: was changed while {command} ran, so nothing is written; '
                    'run it again'
                )
            if not output.is_edit:  # which leaves the file the user's
                output.format.mark(scratch, command)


def is_replaceable(command: str, output: Output) -> bool:
    """Tell whether nothing is lost: there is no file, an empty one, or the command's own."""
    path = output.path
    is_empty = not (os.path.isfile(path) and os.path.getsize(path))
    try:
        return is_empty or output.format.is_from(path, command)
    except OSError:
        return False


def is_same_file(one: str | Path, other: str | Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _check(command: str, output: Output, inputs: Sequence[str | Path], force: bool) -> None:
    path = output.path
    if output.is_edit:
        return
    if any(is_same_file(path, each) for each in inputs):
        raise InputError(f'{path}: is an input, which is never replaced; name another file')
    if is_replaceable(command, output):
        return
    for bag in filter(None, map(_bag_folder, inputs)):
        # A bag's file may be a link to somewhere else.
        is_linked = any(is_same_file(path, member) for member in bag.iterdir())
        if is_linked or Path(path).resolve().is_relative_to(bag.resolve()):
            raise InputError(
                f'{path}: is inside the input bag {bag}, which is never changed; name another file'
            )
    if not force:
        raise InputError(
            f'{path}: exists, and sim-power {command} did not write it or it was changed since; '
            'name another file, or give --force to replace it'
        )


def _bag_folder(path: str | Path) -> Path | None:
    """Return the folder of a ROS 2 bag that is named by that or by one of its files."""
    named = Path(path)
    is_member = named.name == BAG_METADATA or BAG_FILE.fullmatch(named.name)
    folder = named.parent if is_member and not os.path.isdir(named) else named
    return folder if os.path.isfile(folder / BAG_METADATA) else None


def _stamp(path: str | Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns

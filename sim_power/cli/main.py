"""The `sim-power` command."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from sim_power.cli import commands
from sim_power.cli.output import exit_code_of, say
from sim_power.core.errors import InputError
from sim_power.core.files import package_version
from sim_power.core.scratch import remove_scratch_folders
from sim_power.core.signals import before_termination


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f'{message}; see {self.prog} --help')

    def _print_message(self, message: str, file: object = None) -> None:
        say(message.removesuffix('\n'))  # argparse would hide a failure to write


def make_parser(only: str = '') -> Parser:
    """Build the parser, loading just the command `only` if there is one of that name."""
    parser = Parser(prog='sim-power', description='The power system of a simulated robot.')
    subparsers = parser.add_subparsers(title='commands', metavar='COMMAND')
    modules = {info.name.rstrip('_'): info.name for info in pkgutil.iter_modules(commands.__path__)}
    if only not in modules:
        parser.add_argument('--version', action='version', version=f'sim-power {package_version()}')
    for name in [only] if only in modules else modules:
        module = importlib.import_module(f'{commands.__name__}.{modules[name]}')
        about = module.__doc__ or ''
        subparser = subparsers.add_parser(name, help=about.partition('\n')[0], description=about)
        module.add_arguments(subparser)
        subparser.set_defaults(command=name, run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)

    def dispatch() -> int:
        split = words.index('--ros-args') if '--ros-args' in words else len(words)
        parser = make_parser(words[0] if words else '')
        args = parser.parse_args(words[:split], argparse.Namespace(ros_args=words[split:]))
        if not hasattr(args, 'run'):
            parser.print_help()
            return 2
        return int(args.run(args))

    with before_termination(remove_scratch_folders):
        return exit_code_of(dispatch)

"""A warning as a value, and the one collector of them. `notice_codes.py` lists the codes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from sim_power.core.errors import InputError
from sim_power.core.notice_codes import FAULTS

FIGURE = re.compile(r'(?<![\w/])-?(\d[\d.e+]*|nan|inf)')


@dataclass(frozen=True)
class Notice:
    """Something to know about an answer. Programs go by `code`, which is stable, and by `subject`.

    `subject` is the file, node, topic or column that it is about, and `fix` says what to do.
    Either may be empty.
    """

    code: str
    subject: str
    text: str
    fix: str = ''

    def __str__(self) -> str:
        """Return it as one line, which opens with the subject unless the text has that."""
        owner, _, name = self.subject.rpartition(': ')
        is_named = any(f' {name}{end}' in f' {self.text} ' for end in ' ,:')
        line = ': '.join(filter(None, (owner if is_named else self.subject, self.text)))
        return f'{line}; {self.fix}' if self.fix else line

    @property
    def is_fault(self) -> bool:
        """Whether a figure is wrong or missing because of it, so that there is no answer."""
        return self.code in FAULTS

    @property
    def key(self) -> tuple[str, str, str]:
        """What it has in common with its repeats, in which only the figures change."""
        return self.code, self.subject, FIGURE.sub('', self.text)

    def within(self, owner: str) -> Notice:
        """Return it with the file or the node in which it arose before its subject."""
        return replace(self, subject=': '.join(filter(None, (owner, self.subject))))


Warn = Callable[[Notice], object]  # takes a notice to its collector, or to a node's log


class Notices(list[Notice]):
    """The collector: notices in the order in which they arose, with no repeats."""

    def add(self, *notices: Notice) -> None:
        for notice in notices:
            if notice not in self:
                self.append(notice)

    def add_once(self, notice: Notice) -> bool:
        """Add one that comes again and again with new figures, and tell whether it is the first."""
        key = notice.key
        if is_new := not any(each.code == notice.code and each.key == key for each in self):
            self.append(notice)
        return is_new


def refuse_faults(notices: Iterable[Notice]) -> None:
    """Raise InputError for the first fault. Whatever gives an answer calls it before it does."""
    for notice in notices:
        if notice.is_fault:
            raise InputError(f'{notice} [{notice.code}]')


def ignore(notice: Notice) -> None:
    """The `Warn` of a trial run, whose notices nobody needs."""


def as_json(notices: Iterable[Notice]) -> dict[str, list[Any]]:
    """Return the two keys that every command's JSON has: the lines, and their parts."""
    notices = list(notices)
    return {'warnings': list(map(str, notices)), 'notices': list(map(asdict, notices))}

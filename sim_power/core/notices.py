"""A warning as a value, and the one collector of them. `notice_codes.py` lists the codes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

FIGURE = re.compile(r'(?<![\w/])-?(\d[\d.e+]*|nan|inf)')


class Notice(str):
    """Something to know about an answer. Programs go by `code`, which is stable, and by `subject`.

    `subject` is the file, node, topic or column that it is about, and `fix` says what to do.
    Either may be empty.
    """

    code: str
    subject: str
    text: str
    fix: str

    def __new__(cls, code: str, subject: str, text: str, fix: str = '') -> Notice:
        owner, _, name = subject.rpartition(': ')
        is_named = any(f' {name}{end}' in f' {text} ' for end in ' ,:')
        line = ': '.join(filter(None, (owner if is_named else subject, text)))
        self = super().__new__(cls, f'{line}; {fix}' if fix else line)
        self.code, self.subject, self.text, self.fix = code, subject, text, fix
        return self

    def __getnewargs__(self) -> Any:
        return self.code, self.subject, self.text, self.fix

    @property
    def key(self) -> tuple[str, str, str]:
        """What it has in common with its repeats, in which only the figures change."""
        return self.code, self.subject, FIGURE.sub('', self.text)

    def within(self, owner: str) -> Notice:
        """Return it with the file or the node in which it arose before its subject."""
        subject = ': '.join(filter(None, (owner, self.subject)))
        return Notice(self.code, subject, self.text, self.fix)


Warn = Callable[[Notice], object]  # takes a notice to its collector, or to a node's log


class Notices(list[Notice]):
    """The collector: notices in the order in which they arose, with no repeats."""

    def add(self, *notices: Notice) -> None:
        for notice in notices:
            if notice not in self:
                self.append(notice)

    def add_once(self, notice: Notice) -> bool:
        """Add one that comes again and again with new figures, and tell whether it is the first."""
        if is_new := not any(each.key == notice.key for each in self):
            self.append(notice)
        return is_new


def ignore(notice: Notice) -> None:
    """The `Warn` of a trial run, whose notices nobody needs."""


def as_json(notices: Iterable[Notice]) -> dict[str, list[Any]]:
    """Return the two keys that every command's JSON has: the lines, and their parts."""
    notices = list(notices)
    parts = ('code', 'subject', 'text', 'fix')
    return {
        'warnings': [str(notice) for notice in notices],
        'notices': [{part: getattr(notice, part, '') for part in parts} for notice in notices],
    }

"""A warning as a value, and the one collector of them. `notice_codes.py` lists the codes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any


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
        line = f'{subject}: {text}' if subject else text
        self = super().__new__(cls, f'{line}; {fix}' if fix else line)
        self.code, self.subject, self.text, self.fix = code, subject, text, fix
        return self

    def __getnewargs__(self) -> Any:
        return self.code, self.subject, self.text, self.fix

    @property
    def key(self) -> tuple[str, str]:
        """What it has in common with its repeats."""
        return self.code, self.subject

    def within(self, owner: str) -> Notice:
        """Return it with the file or the node in which it arose before its subject."""
        subject = ': '.join(filter(None, (owner, self.subject)))
        return Notice(self.code, subject, self.text, self.fix)


Warn = Callable[[Notice], None]  # takes a notice to its collector, or to a node's log


class Notices(list[Notice]):
    """The collector: notices in the order in which they arose, with no repeats."""

    def add(self, *notices: Notice) -> None:
        for notice in notices:
            if notice not in self:
                self.append(notice)

    def add_once(self, notice: Notice) -> None:
        """Add one that comes again and again with new figures: the first on its subject stays."""
        if not any(each.key == notice.key for each in self):
            self.append(notice)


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

"""A node on its way from another simulator's tags to our parameters."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim_power.config.kinds import find_kind
from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.params.declaration import UNSET, Param, SettingError, params_of
from sim_power.core.params.reader import Entry
from sim_power.importers.tree import Element

MAX_PARTS = 500  # plugins or sensors in one file
MAX_TAGS = 200  # in one of them


class Tags:
    """The children of one element. Whatever is not read is listed as not carried over."""

    def __init__(self, element: Element, source: str, last_wins: bool = False) -> None:
        self.element, self.source = element, source
        self._winner = -1 if last_wins else 0
        if len(element.children) > MAX_TAGS:
            raise InputError(
                f'{self.place()}: more than the limit of {MAX_TAGS} settings; '
                'check that it is the right file'
            )
        self._asked: set[str] = set()
        self._read: set[Element] = set()
        self._reasons: dict[Element, str] = {}

    def place(self, tag: str = '') -> str:
        found = self.element.all(tag) or [self.element]
        return f'{self.source}:{found[self._winner].line}'

    def has(self, tag: str) -> bool:
        """Tell whether a tag is there and not empty."""
        return bool(self.text(tag) or any(found.children for found in self.element.all(tag)))

    def text(self, tag: str) -> str:
        """Return a tag's text without counting it as carried over."""
        self._asked.add(tag)
        found = self.element.all(tag)
        return found[self._winner].text if found else ''

    def read(self, tag: str, like: Param) -> Any:
        """Return a tag's value, checked as `like` is, or None if it is missing or empty."""
        text = self.text(tag)
        if not (found := self.element.all(tag)):
            return None
        winner = found.pop(self._winner)
        self._reasons.update(dict.fromkeys(found, f'repeated; line {winner.line} counts'))
        if not text:
            if winner.children:
                raise InputError(f'{self.place(tag)}: {tag} has parts; write one plain value')
            self._reasons[winner] = 'empty'
            return None
        self._read.add(winner)
        if like.item is bool:
            text = {'0': 'false', '1': 'true'}.get(text, text)
        return self.parse(tag, text, like)

    def read_all(self, tag: str) -> list[str]:
        found = [element for element in self.element.all(tag) if element.text]
        self._read.update(found)
        return list(dict.fromkeys(element.text for element in found))

    def parse(self, tag: str, value: Any, like: Param) -> Any:
        try:
            # With no default to stand for, NaN is out of range like any other bad number.
            default = like.default if like.is_list or like.item is not float else 0.0
            return dataclasses.replace(like, name=tag, default=default).parse(value)
        except SettingError as error:
            raise InputError(f'{self.place(tag)}: {error}') from None

    def number(self, tag: str, default: float = UNSET, **bounds: Any) -> float:
        value = self.read(tag, Param(tag, 0.0, float, '', **bounds))
        return default if value is None else float(value)

    def switch(self, tag: str) -> bool | None:
        value: bool | None = self.read(tag, Param(tag, False, bool, ''))
        return value

    def word(self, tag: str) -> str:
        return self.read(tag, Param(tag, '', str, '')) or ''

    def fill_in(self, defaults: Mapping[str, float]) -> list[str]:
        """Give missing tags the source's defaults, and return a remark if there were any."""
        missing = {tag: value for tag, value in defaults.items() if not self.has(tag)}
        for tag, value in missing.items():
            self.element.children.insert(0, Element(tag, self.element.line, repr(value)))
        values = ', '.join(f'{tag} {value:g}' for tag, value in missing.items())
        return [f"Missing, so taken from the plugin's defaults: {values}."] if missing else []

    def list_only_beyond(self, other: Tags) -> None:
        """Keep out of the list those tags that are in the list of a like element."""
        listed = {child.name for child in other.element.children if child not in other._read}
        self._read.update(child for child in self.element.children if child.name in listed)

    def explain(self, reasons: Mapping[str, str]) -> None:
        """Say why tags are not carried over."""
        for element in self.element.children:
            if element.name in reasons:
                self._read.discard(element)
                self._reasons[element] = reasons[element.name]

    def left_out(self) -> list[str]:
        lines = []
        for element in self.element.children:
            if element not in self._read:
                reason = self._reasons.get(element) or self._unknown(element.name)
                value = f' {quoted(element.text, 40)}' if element.text else ''
                lines.append(f'{element.name[:60]}{value} (line {element.line}): {reason}')
        return lines

    def _unknown(self, tag: str) -> str:
        missing = sorted(self._asked - {child.name for child in self.element.children})
        guess = nearest(tag, missing)
        return 'unknown' + (f'; did you mean {guess}?' if guess else '')


@dataclass(eq=False)
class Draft:
    kind: str
    name: str
    tags: Tags
    origin: str  # what it was in the source
    namespace: str = ''
    battery: Draft | None = None  # that a consumer draws from
    entries: dict[str, Entry] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)  # by parameter
    remarks: list[str] = field(default_factory=list)  # where it will behave differently
    other_tags: list[Tags] = field(default_factory=list)

    @property
    def values(self) -> dict[str, Any]:
        return {name: entry.value for name, entry in self.entries.items()}

    @property
    def params(self) -> dict[str, Param]:
        return params_of(find_kind(self.kind).settings_type)

    def carry(self, *names: str, **renamed: str) -> None:
        """Copy tags to the parameters of the same names, and as parameter=tag."""
        for name, tag in (dict(zip(names, names, strict=True)) | renamed).items():
            if (value := self.tags.read(tag, self.params[name])) is not None:
                self.entries[name] = Entry(value, self.tags.place(tag))

    def set(self, name: str, value: Any, note: str = '', tag: str = '') -> None:
        """Give a parameter a value that was worked out, from `tag` if there is one to blame."""
        value = self.tags.parse(tag or name, value, self.params[name])
        self.entries[name] = Entry(value, self.tags.place(tag))
        self.notes[name] = note

    def default(self, name: str, value: Any) -> None:
        """Write the source's default, where it differs from ours."""
        if name not in self.entries:
            self.set(name, value, "The source's default.")

    def require(self, name: str, tag: str, what: str) -> None:
        if name not in self.entries:
            raise InputError(f'{self.tags.place(tag)}: {self.origin} has no {tag}; give {what}')

    def limit_start(self, start: str, capacity: str) -> None:
        """Start full where the source starts above full."""
        values = self.values
        if values.get(start, 0.0) > values[capacity]:
            self.remarks.append(f'{start} was {values[start]:g}, above {capacity}: it starts full.')
            self.set(start, values[capacity])


@dataclass
class Findings:
    drafts: list[Draft] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # about the whole file

    @property
    def batteries(self) -> list[Draft]:
        return [draft for draft in self.drafts if draft.kind == 'battery']


def check_count(parts: int, source: str) -> None:
    if parts > MAX_PARTS:
        raise InputError(
            f'{source}: more than the limit of {MAX_PARTS} batteries and consumers; '
            'import one robot, and run it once for each namespace'
        )


def ros_name(text: str) -> str:
    """Make a node's name, or one part of a namespace, out of any text."""
    name = re.sub(r'[\W_]+', '_', text, flags=re.A).strip('_')[:60]
    return f'n{name}' if name[:1].isdigit() else name or 'unnamed'


def unique(name: str, taken: set[str]) -> str:
    """Number a name if it is taken, and take it."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f'{name}_{number}'
    taken.add(free)
    return free

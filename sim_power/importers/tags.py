"""The settings of one plugin or sensor in another simulator's file, and which of them were read."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from sim_power.core.errors import InputError, nearest, quoted
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET, Param, SettingError
from sim_power.importers.tree import Element

MAX_TAGS = 200


class Tags:
    """The children of one element. Whatever is not read is listed as not carried over."""

    def __init__(self, element: Element, source: str) -> None:
        self.element, self.source = element, source
        self._winner = (
            -1 if element.key else 0
        )  # of a repeated tag: the last in JSON, else the first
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
        line, key = found[self._winner].line, self.element.key
        return f'{self.source}: {key}' if key else f'{self.source}:{line}'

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
        which = 'the last' if self._winner else winner.position
        self._reasons.update(dict.fromkeys(found, f'repeated; {which} counts'))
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

    def fill_in(self, defaults: Mapping[str, float]) -> list[Notice]:
        """Give missing tags the source's defaults, and return a notice if there were any."""
        missing = {tag: value for tag, value in defaults.items() if not self.has(tag)}
        for tag, value in missing.items():
            self.element.children.insert(0, Element(tag, self.element.line, repr(value)))
        values = ', '.join(f'{tag} {value:g}' for tag, value in missing.items())
        text = f"Missing, so taken from the plugin's defaults: {values}."
        return [Notice('plugin_default_used', '', text)] if missing else []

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

    def left_out(self) -> list[Notice]:
        notices = []
        for element in self.element.children:
            if element not in self._read:
                reason = self._reasons.get(element) or self._unknown(element.name)
                value = f' {quoted(element.text, 40)}' if element.text else ''
                where = self.element.key or element.position
                text = f'Not carried over: {element.name[:60]}{value} ({where}): {reason}'
                notices.append(Notice('setting_not_imported', '', text))
        return notices

    def _unknown(self, tag: str) -> str:
        missing = sorted(self._asked - {child.name for child in self.element.children})
        guess = nearest(tag, missing)
        return 'unknown' + (f'; did you mean {guess}?' if guess else '')

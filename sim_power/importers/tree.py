"""A source file as a tree that remembers its lines, whatever its syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sim_power.core.errors import InputError

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 64
MAX_ELEMENTS = 500_000

_TEMPLATES = (
    ('ERB', '<%', 'erb'),
    ('Jinja', r'\{\{|\{%', 'jinja2'),
    ('xacro', r'<xacro:|\$\{|\$\((?:arg|eval|env|optenv)\s', 'xacro'),
    ('EmPy', r'@[({\[]', 'empy'),
)


class TemplateError(InputError):
    def __init__(self, place: str, language: str, program: str) -> None:
        self.problem = f'{place}: this is an unexpanded {language} template'
        self.program = program  # that expands it
        super().__init__(
            f"{self.problem}; expand it, as with '{program} FILE > expanded', and import the result"
        )


@dataclass(eq=False, slots=True)
class Element:
    name: str
    line: int
    text: str = ''
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Element] = field(default_factory=list)
    parent: Element | None = None
    key: str = ''  # stands for the line in JSON: the way to it, such as sensors[1].id

    @property
    def position(self) -> str:
        return self.key or f'line {self.line}'

    def all(self, name: str) -> list[Element]:
        return [child for child in self.children if child.name == name]

    def at(self, *path: str) -> Iterator[Element]:
        """Yield what lies at the end of a path of names."""
        for child in self.all(path[0]):
            yield from child.at(*path[1:]) if path[1:] else [child]

    def text_at(self, *path: str) -> str:
        return next((element.text for element in self.at(*path)), '')

    def below(self, name: str) -> Iterator[Element]:
        """Yield the elements of a name at any depth, in the file's order."""
        waiting = self.children[::-1]
        while waiting:
            element = waiting.pop()
            if element.name == name:
                yield element
            waiting += element.children[::-1]

    def above(self, *names: str) -> list[Element]:
        """Return the enclosing elements of these names, outermost first."""
        if not self.parent:
            return []
        found = self.parent.above(*names)
        if self.parent.name in names:
            found.append(self.parent)
        return found


class TreeBuilder:
    """Grows a tree within the limits."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.root = self.current = Element('', 1)
        self._depth = self._count = 0

    def open(self, name: str, line: int) -> Element:
        self._depth += 1
        self._count += 1
        if self._depth > MAX_DEPTH:
            raise InputError(
                f'{self.source}:{line}: nested deeper than {MAX_DEPTH} levels; '
                'check that it is the right file'
            )
        if self._count > MAX_ELEMENTS:
            raise InputError(
                f'{self.source}: more than the limit of {MAX_ELEMENTS} elements; '
                'copy the robot into a file of its own'
            )
        element = Element(name, line, parent=self.current)
        self.current.children.append(element)
        self.current = element
        return element

    def close(self) -> None:
        self._depth -= 1
        self.current = self.current.parent or self.root


def line_of(text: str, position: int) -> int:
    return text.count('\n', 0, position) + 1


def refuse_templates(text: str, source: str) -> None:
    for language, marks, program in _TEMPLATES:
        if found := re.search(marks, text):
            raise TemplateError(f'{source}:{line_of(text, found.start())}', language, program)

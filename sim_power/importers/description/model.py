"""One robot of a description: its parts at every depth, and their values with file and line."""

from __future__ import annotations

from collections.abc import Iterator

from sim_power.core.errors import InputError, quoted
from sim_power.core.params.declaration import LARGEST, NUMBER
from sim_power.importers.description.loading import MODELS, Description
from sim_power.importers.plugins import is_like, is_true
from sim_power.importers.sketch import Figure
from sim_power.importers.tree import Element


class Model:
    def __init__(self, root: Element, description: Description) -> None:
        self.root, self.description = root, description
        self.name = root.attributes.get('name', '').strip()
        self.doubts: list[str] = []  # what the readers could not take at its word
        self.scopes = {root: ''}  # each model, nested ones too, with the prefix of names in it
        self._enter(root)
        self.links, self.joints = self.at('link'), self.at('joint')
        self.plugins = [*self.at('plugin'), *self.at('gazebo', 'plugin')]

    def _enter(self, outer: Element) -> None:
        for inner in outer.children:
            if inner.name in MODELS:
                own = '' if is_true(inner.attributes.get('merge', '')) else f'{name_of(inner)}::'
                self.scopes[inner] = self.scopes[outer] + own
                self._enter(inner)

    def at(self, *path: str) -> list[Element]:
        return [element for model in self.scopes for element in model.at(*path)]

    def owner(self, element: Element) -> Element:
        """Return the innermost model around an element."""
        while element.parent:
            element = element.parent
            if element in self.scopes:
                return element
        return self.root

    def is_urdf(self, element: Element) -> bool:
        return self.owner(element).name == 'robot'

    def scoped(self, name: str, near: Element) -> str:
        """Return the full name for one that is written in `near`."""
        return self.scopes[self.owner(near)] + name

    def plugins_like(self, *words: str) -> list[Element]:
        """Return the plugins whose library or class has one of these words, however it is spelt."""
        return [plugin for plugin in self.plugins if is_like(plugin, *words)]

    def where(self, element: Element) -> str:
        return self.description.where(element)

    def numbers(self, element: Element, text: str, count: int) -> list[float]:
        words = text.split()
        if len(words) != count or not all(
            NUMBER.fullmatch(w) and w[-1] not in 'nNfF' for w in words
        ):
            wanted = 'one number' if count == 1 else f'{count} numbers between spaces'
            raise self.error(element, f'is {quoted(text)}; write {wanted}, with no unit or comma')
        return [min(max(float(word), -LARGEST), LARGEST) for word in words]

    def number(self, element: Element) -> float:
        """Return an element's one value, which URDF writes as an attribute."""
        return self.numbers(element, element.attributes.get('value', element.text), 1)[0]

    def figure(self, plugin: Element, *tags: str) -> Figure | None:
        """Return the first of these settings that a plugin has."""
        for element in stated(plugin, *tags):
            return Figure(self.number(element), f'from {element.name}, {self.where(element)}')
        return None

    def error(self, element: Element, problem: str) -> InputError:
        file = self.description.file_of(element)
        return InputError(f'{file}:{element.line}: <{element.name}> {problem}')


def name_of(element: Element) -> str:
    return element.attributes.get('name', '').strip()


def stated(element: Element, *tags: str) -> Iterator[Element]:
    """Yield the children of these names that are not empty."""
    return (child for tag in tags for child in element.all(tag) if child.text)

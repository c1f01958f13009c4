"""The nodes of a parameter file that is yet to be written, by `import` or by `init`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim_power.config.kinds import find_kind
from sim_power.core.errors import InputError
from sim_power.core.notices import Notice, Notices
from sim_power.core.params.declaration import Param, params_of
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element

MAX_PARTS = 500  # plugins or sensors in one file
SIZES = ('mass', 'rotor_diameter', 'propeller_diameter')  # too telling to be guessed for a robot


class Figure(NamedTuple):
    value: Any
    note: str = ''  # its source, how it was worked out, or what a guess rests on
    is_guess: bool = False
    place: str = ''  # in the source, for an error to point at


def guess(value: Any, note: str) -> Figure:
    return Figure(value, note, is_guess=True)


@dataclass(eq=False)
class Draft:
    """One node. `init` gives it figures, and `import` carries them over from its `tags`."""

    kind: str
    name: str
    tags: Tags = field(default_factory=lambda: Tags(Element('', 1), ''))
    origin: str = ''  # what it was in the source
    namespace: str = ''
    battery: Draft | None = None  # that a consumer draws from
    figures: dict[str, Figure] = field(default_factory=dict)
    notices: Notices = field(default_factory=Notices)
    other_tags: list[Tags] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # figures that the user must state

    @property
    def values(self) -> dict[str, Any]:
        return {name: figure.value for name, figure in self.figures.items()}

    @property
    def params(self) -> dict[str, Param]:
        return params_of(find_kind(self.kind).settings_type)

    def carry(self, *names: str, note: str = '', **renamed: str) -> None:
        """Copy tags to the parameters of the same names, and as parameter=tag."""
        for name, tag in (dict(zip(names, names, strict=True)) | renamed).items():
            if (value := self.tags.read(tag, self.params[name])) is not None:
                self.figures[name] = Figure(value, note, place=self.tags.place(tag))

    def set(self, name: str, value: Any, note: str = '', tag: str = '') -> None:
        """Give a parameter a value that was worked out, from `tag` if there is one to blame."""
        value = self.tags.parse(tag or name, value, self.params[name])
        self.figures[name] = Figure(value, note, place=self.tags.place(tag))

    def default(self, name: str, value: Any) -> None:
        """Write the source's default, where it differs from ours."""
        if name not in self.figures:
            self.set(name, value, "The source's default.")

    def require(self, name: str, tag: str, what: str) -> None:
        if name not in self.figures:
            raise InputError(f'{self.tags.place(tag)}: {self.origin} has no {tag}; give {what}')

    def limit_start(self, start: str, capacity: str) -> None:
        """Start full where the source starts above full."""
        values = self.values
        if values.get(start, 0.0) > values[capacity]:
            self.assumes(f'{start} was {values[start]:g}, above {capacity}: it starts full.')
            self.set(start, values[capacity])

    def differs(self, text: str, fix: str = '') -> None:
        self.notices.add(Notice('differs_from_source', '', text, fix))

    def needs(self, text: str, fix: str = '') -> None:
        self.notices.add(Notice('setup_needed', '', text, fix))

    def assumes(self, text: str) -> None:
        self.notices.add(Notice('source_unclear', '', text))


def constant(name: str, watts: Figure) -> Draft:
    return Draft('constant_consumer', name, figures={'power_load': watts})


@dataclass
class DraftFile:
    drafts: list[Draft] = field(default_factory=list)
    notices: Notices = field(default_factory=Notices)  # about the whole file
    about: list[str] = field(default_factory=list)  # sentences on what the file is
    _namespaces: set[str] = field(default_factory=set)

    @property
    def batteries(self) -> list[Draft]:
        return [draft for draft in self.drafts if draft.kind == 'battery']

    def add_robot(self, drafts: list[Draft], name: str, is_alone: bool) -> None:
        """Give each robot a namespace, unless there is only one: its file then suits any robot."""
        namespace = '' if is_alone else unique(f'/{ros_name(name)}', self._namespaces)
        for draft in drafts:
            draft.namespace = namespace
        self.drafts += drafts
        check_count(len(self.drafts), drafts[0].tags.source)

    def leaves_out(self, text: str) -> None:
        self.notices.append(Notice('part_not_imported', '', text))


def sentence(notice: Notice) -> str:
    """Word a notice of an import for a place where its subject is plain to see."""
    return '; '.join(filter(None, (notice.text, notice.fix)))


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

"""Writing drafts as a commented parameter file, and checking it as `check` would."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sim_power.config.configuration import configure_system
from sim_power.config.nodes import SystemConfig
from sim_power.core.errors import InputError, printable
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import SettingError
from sim_power.core.params.reader import MAX_BYTES, Block, Entry, parse_blocks
from sim_power.core.params.writer import comment, yaml_block
from sim_power.importers.draft import Draft, DraftFile, sentence, unique
from sim_power.importers.tags import Tags


class Written(NamedTuple):
    text: str
    system: SystemConfig
    notices: list[Notice]  # those in its comments; the subject is a node, or '' for the file


def write_import(found: DraftFile, source: str) -> Written:
    _wire(found.drafts)
    # Planned with the source's lines first, so that an error points at what the user can edit.
    configure_system([_at_source(draft) for draft in found.drafts])
    notices, blocks = list(found.notices), []
    listed: set[Tags] = set()
    for draft in found.drafts:
        own = [tags for tags in (draft.tags, *draft.other_tags) if tags not in listed]
        listed.update(own)
        said = [*draft.notices, *(notice for tags in own for notice in tags.left_out())]
        notices += (notice.within(f'{draft.namespace}/{draft.name}') for notice in said)
        blocks.append(_imported_block(draft, source, said))
    text = _text([f'Imported from {Path(source).name}.', *map(sentence, found.notices)], blocks)
    if len(text.encode()) > MAX_BYTES:
        raise InputError(f'{source}: too much for one parameter file; import fewer models at once')
    return Written(text, configure_system(parse_blocks(text, source)), notices)


def write_starter(starter: DraftFile, path: str) -> Written:
    head = [*starter.about, *(f'Warning: {notice}' for notice in starter.notices)]
    text = _text(head, [_starter_block(draft) for draft in starter.drafts])
    system = configure_system(parse_blocks(text, path))  # with the guesses, to check the rest
    text = _text(head, [_starter_block(draft, draft.unknown) for draft in starter.drafts])
    return Written(text, system, starter.notices)


def _text(head: list[str], blocks: list[str]) -> str:
    return '\n'.join([''.join(map(comment, head)), *blocks])


def _imported_block(draft: Draft, source: str, notices: list[Notice]) -> str:
    """Say above each value what it is, with its unit and how it was worked out."""
    notes = {}
    for name, figure in draft.figures.items():
        param = draft.params[name]
        about = f'({param.unit}) {param.description}' if param.unit else param.description
        notes[name] = f'{about} {figure.note}'
    where = draft.tags.element.position
    if draft.tags.source != source:  # with its folder, as most models' files are named model.sdf
        where += ' of ' + '/'.join(Path(draft.tags.source).parts[-2:])
    header = [f'From {draft.origin}, {where}.', *map(sentence, notices)]
    return yaml_block(_pattern(draft), {'kind': draft.kind, **draft.values}, notes, header)


def _starter_block(draft: Draft, unknown: Sequence[str] = ()) -> str:
    """Say beside each value where it comes from, or that it is a guess.

    An `unknown` one is left for the user to state, so its line is written as a comment.
    """
    notes = {}
    for name, figure in draft.figures.items():
        param = draft.params[name]
        try:
            param.parse(figure.value)
        except SettingError as error:
            raise InputError(f'{error}. The value is {figure.note}') from None
        note = f'guess: {figure.note}' if figure.is_guess else figure.note
        notes[name] = f'{param.unit}, {note}' if param.unit else note
    values = {'kind': draft.kind, **draft.values}
    blanks = [f'    # {name}: {values.pop(name):g}  # {notes[name]}' for name in unknown]
    text = yaml_block(_pattern(draft), values, notes, notes_beside=True)
    return text + ''.join(f'{printable(line)}\n' for line in blanks)


def _wire(drafts: list[Draft]) -> None:
    """Give every node a name of its own, and a robot's further batteries buses of their own."""
    taken: set[str] = set()
    for draft in sorted(drafts, key=lambda draft: draft.kind != 'battery'):
        draft.name = unique(f'{draft.namespace}/{draft.name}', taken).rpartition('/')[2]
        battery = draft.battery or draft
        if battery.kind == 'battery' and (number := battery.name.removeprefix('battery')):
            draft.set('power_bus', f'power{number}')
            if draft is battery:
                draft.set('state_topic', f'{battery.name}_state')


def _pattern(draft: Draft) -> str:
    return f'{draft.namespace or "/**"}/{draft.name}'


def _at_source(draft: Draft) -> Block:
    place = draft.tags.place()
    entries = {name: Entry(figure.value, figure.place) for name, figure in draft.figures.items()}
    return Block(_pattern(draft), place, {'kind': Entry(draft.kind, place), **entries})

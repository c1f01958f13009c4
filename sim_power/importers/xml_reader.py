"""Reading XML as leniently as Gazebo does, and with no entities.

Strict lxml refuses files that Gazebo reads, and its recovering mode silently reads "R&D" as "R" and
accepts a file that is cut short, so expat parses a tidied text.
"""

from __future__ import annotations

import re
from xml.parsers import expat

from sim_power.core.errors import InputError, quoted
from sim_power.importers.tree import Element, TreeBuilder, line_of, refuse_templates

# Gazebo allows '--' in a comment and text before the declaration; expat allows neither.
_ASIDE = re.compile(r'<!--.*?(?:(-->)|\Z)|<\?.*?(?:(\?>)|\Z)|<!\[CDATA\[.*?(?:(\]\]>)|\Z)', re.S)
_DOCTYPE = re.compile(r'\A(\s*)<!DOCTYPE[^<>\[]*>', re.I)
_BARE_AMPERSAND = re.compile(r'&(?!#?\w+;)')


def read_xml(text: str, source: str) -> Element:
    """Return a nameless root over the file's elements, of which a fragment may have several."""
    text = _without_asides(text, source)
    refuse_templates(text, source)
    text = _DOCTYPE.sub(lambda found: '\n' * found[0].count('\n'), text)
    if found := re.search('<!(DOCTYPE|ENTITY)', text, re.I):
        raise InputError(
            f'{source}:{line_of(text, found.start())}: XML entities are not read; '
            'write their values out and remove the DOCTYPE'
        )
    builder = TreeBuilder(source)
    pieces: list[list[str]] = []  # of the text of each open element
    parser = expat.ParserCreate()

    def start(name: str, attributes: dict[str, str]) -> None:
        if pieces:
            builder.open(name, parser.CurrentLineNumber).attributes = attributes
        pieces.append([])

    def end(name: str) -> None:
        builder.current.text = ''.join(pieces.pop()).strip()
        builder.close()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: pieces[-1].append(data)
    parser.buffer_text = True
    try:
        # Inside an element nothing can declare an entity, whatever got past the check above.
        parser.Parse(f'<file>{_BARE_AMPERSAND.sub("&amp;", text)}</file>', True)
    except expat.ExpatError as error:
        inside = builder.current
        fix = 'check its brackets and quotes'
        if error.code == expat.errors.codes[expat.errors.XML_ERROR_TAG_MISMATCH] and inside.name:
            fix = f'close {quoted(inside.name)}, which opens on line {inside.line}'
        raise InputError(
            f'{source}:{error.lineno}: not valid XML ({expat.ErrorString(error.code)}); {fix}'
        ) from None
    return builder.root


def _without_asides(text: str, source: str) -> str:
    """Blank comments and declarations, keeping every line where it is."""

    def blank(found: re.Match[str]) -> str:
        if not found.lastindex:
            raise InputError(
                f'{source}:{line_of(text, found.start())}: {found[0][:4].strip()} is never closed; '
                'end it, or check that the file is whole'
            )
        return found[0] if found[3] else '\n' * found[0].count('\n')

    return _ASIDE.sub(blank, text)

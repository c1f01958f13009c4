"""The load cells of YARP's gazebo_contactloadcellarray, from `key value` lines in [GROUP]s.

configparser gives no key's line, loses a repeated key and joins an indented one to the value above,
and shlex refuses an apostrophe and knows no // comments.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from sim_power.core.errors import InputError, number_of, quoted
from sim_power.importers.draft import Draft, DraftFile, ros_name
from sim_power.importers.tags import Tags
from sim_power.importers.tree import Element, TreeBuilder

DEVICE = 'gazebo_contactloadcellarray'
LISTS = {
    'load_cell_names': 'loadCellNames',
    'load_cell_x': 'loadCellX',
    'load_cell_y': 'loadCellY',
    'load_cell_z': 'loadCellZ',
}
DEFAULT_PERIOD = 20.0  # ms

_KEYS = {key.lower(): key for key in (*LISTS.values(), 'linkName', 'device', 'period', 'name')}

MAX_LINE = 100_000  # characters

_BEFORE_COMMENT = re.compile(r'(?:"[^"]*"|(?!(?<!\S)(?://|#|;)).)*')
_ASSIGNMENT = re.compile(r'([^\s=(]*)\s*=?\s*(.*)')


def import_yarp(text: str, source: str) -> DraftFile:
    root = _read_ini(text, source)
    driver, wrapper = (_group(root, name, source) for name in ('DRIVER', 'WRAPPER'))
    device = _value(driver, 'device')
    if device != DEVICE and not driver.text('loadCellNames'):
        raise InputError(
            f'{driver.place("device")}: the [DRIVER] device is {quoted(device)}; '
            f'import a file whose device is {DEVICE}'
        )
    link = _value(driver, 'linkName')
    name = ros_name(f'{link}_load_cells')
    cells = Draft('load_cell_array', name, driver, DEVICE, other_tags=[wrapper])
    for parameter, key in LISTS.items():
        if not (entries := _words(driver.word(key), driver.place(key))):
            raise InputError(f'{driver.place(key)}: [DRIVER] has no {key}; list one for each cell')
        cells.set(parameter, entries, tag=key)
        if len(entries) != (count := len(cells.values['load_cell_names'])):
            raise InputError(
                f'{driver.place(key)}: {key} has {number_of(len(entries), "entry", "entries")}; '
                f'give {count}, one for each of loadCellNames'
            )
    cells.set('period', wrapper.number('period', DEFAULT_PERIOD, minimum=1, unit='ms') / 1000.0)
    if link:
        cells.set('frame_id', link, tag='linkName')
    topic = f'{ros_name(link)}/contacts' if link else 'contacts'
    cells.set('contacts_topic', topic)
    cells.needs(
        f"Bridge the link's contact sensor to {topic}, and set link_pose, or link_pose_topic if "
        'the link moves. Or replace contacts_topic by the wrench_topic of a force-torque sensor.'
    )
    if any(cells.values['load_cell_z']):
        cells.differs("The cells' height counts here; YARP left it out of the moments.")
    wrapper.explain({'name': 'the forces go to ~/forces', 'device': 'no wrapper is needed'})
    found = DraftFile([cells])
    for other in root.children:
        if other.name.upper() not in ('DRIVER', 'WRAPPER'):
            found.leaves_out(f'{quoted(other.name)} (line {other.line}) is not carried over.')
    return found


def _group(root: Element, name: str, source: str) -> Tags:
    """Join the groups of one name. A key may be repeated only with the same value."""
    groups = [group for group in root.children if group.name.upper() == name]
    joined = Element(name, groups[0].line if groups else 1)
    first: dict[str, Element] = {}
    for key in (key for group in groups for key in group.children):
        key.name = _KEYS.get(key.name.lower(), key.name)
        earlier = first.setdefault(key.name, key)
        if earlier.text.split() != key.text.split() and key.name in _KEYS.values():
            raise InputError(
                f'{source}:{key.line}: {key.name} is also given on line {earlier.line}; keep one'
            )
        joined.children.append(key)
    return Tags(joined, source)


def _value(tags: Tags, key: str) -> str:
    return tags.word(key).strip('"')


def _read_ini(text: str, source: str) -> Element:
    """Return a root over the groups, and over any keys that come before them."""
    builder = TreeBuilder(source)
    for number, line in _lines(text, source):
        if line.startswith('['):
            if builder.current is not builder.root:
                builder.close()
            builder.open(line.strip('[] \t'), number)
        elif line and (found := _ASSIGNMENT.fullmatch(line)):
            builder.open(found[1], number).text = found[2]
            builder.close()
    return builder.root


def _words(text: str, place: str) -> list[str]:
    """Split a value such as (a b), (a, b) or "a b"."""
    if text.count('(') != text.count(')') or text.count('"') % 2:
        raise InputError(f'{place}: {quoted(text)} is not closed; end it on the same line')
    inner = text.strip('() \t')
    if re.search(r'\d,\d', inner) and re.search(r'[^,\s]\s+[^,\s]|,\s', inner):
        raise InputError(
            f'{place}: {quoted(text)} seems to have decimal commas, which YARP takes for '
            'separators; write decimal points'
        )
    return [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,]+', inner)]


def _lines(text: str, source: str) -> Iterator[tuple[int, str]]:
    """Yield each line without its comment. One that ends in a backslash joins the next."""
    held = ''
    for number, raw in enumerate([*text.split('\n'), ''], 1):
        if len(held) + len(raw) > MAX_LINE:
            raise InputError(
                f'{source}:{number}: longer than the limit of {MAX_LINE} characters; '
                'check that it is the right file'
            )
        found = _BEFORE_COMMENT.match(raw)
        line = (held + (found[0] if found else '')).strip()
        held = line[:-1] + ' ' if line.endswith('\\') else ''
        yield number, '' if held else line

"""The load cells of YARP's gazebo_contactloadcellarray."""

from __future__ import annotations

from sim_power.core.errors import InputError, number_of, quoted
from sim_power.importers.draft import Draft, Findings, Tags, ros_name
from sim_power.importers.ini_reader import words
from sim_power.importers.tree import Element

DEVICE = 'gazebo_contactloadcellarray'
LISTS = {
    'load_cell_names': 'loadCellNames',
    'load_cell_x': 'loadCellX',
    'load_cell_y': 'loadCellY',
    'load_cell_z': 'loadCellZ',
}
DEFAULT_PERIOD = 20.0  # ms

_KEYS = {key.lower(): key for key in (*LISTS.values(), 'linkName', 'device', 'period', 'name')}


def import_yarp(root: Element, source: str) -> Findings:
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
        if not (entries := words(driver.word(key), driver.place(key))):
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
    cells.remarks.append(
        f"Bridge the link's contact sensor to {topic}, and set link_pose, or link_pose_topic if "
        'the link moves. Or replace contacts_topic by the wrench_topic of a force-torque sensor.'
    )
    if any(cells.values['load_cell_z']):
        cells.remarks.append("The cells' height counts here; YARP left it out of the moments.")
    wrapper.explain({'name': 'the forces go to ~/forces', 'device': 'no wrapper is needed'})
    others = (child for child in root.children if child.name.upper() not in ('DRIVER', 'WRAPPER'))
    remarks = [f'{quoted(other.name)} (line {other.line}) is not carried over.' for other in others]
    return Findings([cells], remarks)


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

"""A model's total mass."""

from __future__ import annotations

from collections import Counter

from sim_power.core.errors import quoted
from sim_power.importers.description.model import Model, name_of
from sim_power.importers.plugins import is_true
from sim_power.importers.sketch import Figure, guess, rounded
from sim_power.importers.tree import Element

SDF_DEFAULT = 1.0  # kg
LIGHTEST, HEAVIEST = 0.005, 1e5  # kg; a sum outside these is a placeholder, or in other units


def total_mass(model: Model) -> Figure | None:
    """Return the sum of the links, as a guess if part of the robot is missing from it."""
    weighed: list[float] = []
    defaulted, computed, massless = [], [], []
    for link in model.links:
        if mass := next(link.at('inertial', 'mass'), None):
            weighed.append(model.number(mass))
            if weighed[-1] < 0.0:
                raise model.error(mass, 'is negative; write the mass in kg')
        elif any(is_true(part.attributes.get('auto', '')) for part in link.all('inertial')):
            computed.append(link)
        elif not model.is_urdf(link):
            defaulted.append(link)
        elif link.all('collision') or link.all('visual'):  # a link with neither is only a frame
            massless.append(link)
    total = rounded(sum(weighed) + SDF_DEFAULT * len(defaulted), 6)
    doubts = model.description.not_read(model.at('include'))
    if doubts:
        doubts.append('What is not read is missing from the mass, the drive and the sensors.')
    if defaulted:
        doubts.append(
            f'No mass is given for {_listed(defaulted)}. Gazebo gives such a link 1 kg, which '
            f'makes {total:g} kg in all; the stated masses add up to {sum(weighed):g} kg.'
        )
    if computed:
        doubts.append(f'Gazebo computes the mass of {_listed(computed)}; it is not counted here.')
    if massless:
        doubts.append(f'No mass is given for {_listed(massless)}, so none is counted.')
    if changes := model.at('experimental:params'):
        doubts.append(f'The changes to an included model at {model.where(changes[0])} are ignored.')
    names = Counter(model.scoped(name_of(link), link) for link in model.links)
    if twice := [link for link in model.links if names[model.scoped(name_of(link), link)] > 1]:
        doubts.append(f'Some links share a name, and all are counted: {_listed(twice)}.')
    model.doubts += doubts
    if not LIGHTEST <= total <= HEAVIEST:
        model.doubts.append(f"The links add up to {total:g} kg, which cannot be the robot's mass.")
        return None
    if doubts:
        return guess(total, 'the sum of the links, but see the warning above')
    return Figure(total, f'from the sum of the links, {model.where(model.root)}')


def _listed(links: list[Element]) -> str:
    names = ', '.join(quoted(name_of(link), 40) for link in links[:4])
    return names + (f' and {len(links) - 4} more' if links[4:] else '')

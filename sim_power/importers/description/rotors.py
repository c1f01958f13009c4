"""A multirotor's rotors, from their motor plugins or their joints."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sim_power.devices.consumers.mechanics import GRAVITY
from sim_power.importers.description.frames import Frames, Spinner
from sim_power.importers.description.model import Model
from sim_power.importers.description.topics import odometry_topic
from sim_power.importers.sketch import Figure, Sketch, guess, rounded

PLUGINS = ('multicoptermotormodel', 'gazebomotormodel')
# N of weight on each m² of the rotors' discs.
USUAL_LOADING, HIGH_LOADING, HIGHEST_LOADING = 100.0, 250.0, 1000.0
WIDEST = 20.0  # m


def rotor_drive(model: Model, frames: Frames, mass: float) -> list[Sketch]:
    plugins = model.plugins_like(*PLUGINS)
    if plugins:
        rotors = [frames.driven_by(plugin) for plugin in plugins]
    else:
        rotors = [joint for joint in frames.spinners.values() if joint.is_called('rotor|prop')]
    lifting = [rotor for rotor in rotors if rotor and abs(rotor.axis[2]) > 0.5]
    unseen = rotors.count(None)  # their joints are in a file that was not read
    count = unseen + len({_disc(rotor) for rotor in lifting})
    is_multirotor = count >= (1 if plugins else 3)
    if (plugins or is_multirotor) and (pushing := len(rotors) - len(lifting) - unseen):
        model.doubts.append(f'Propellers that do not point up are left out: it has {pushing}.')
    if (wings := model.plugins_like('liftdrag')) and not model.plugins_like('thruster'):
        model.doubts.append(
            f'If the LiftDrag plugin at {model.where(wings[0])} is a wing, note that flight on '
            'wings is not modelled.'
        )
    if not is_multirotor:
        return []
    if any(abs(rotor.axis[2]) < 0.9 for rotor in lifting):
        model.doubts.append('Its rotors are tilted but are taken as level, which needs less power.')
    for publisher in model.plugins_like('odometrypublisher'):
        if publisher.text_at('dimensions') != '3':
            model.doubts.append(
                f'The odometry at {model.where(publisher)} has no height; set its dimensions to 3.'
            )
    first = plugins[0] if plugins else lifting[0].joint
    source = f'from the {"motor plugins" if plugins else "rotor joints"}, {model.where(first)}'
    if count < unseen + len(lifting):
        source += '; a coaxial pair counts as one'
    figures = {
        'odometry_topic': odometry_topic(model, []),
        'rotor_count': Figure(count, source),
        'rotor_diameter': _diameter(model, lifting, mass * GRAVITY / count),
    }
    return [Sketch('rotors', 'multirotor_consumer', figures)]


def _disc(rotor: Spinner) -> tuple[float, ...]:
    """Return where a rotor's axis crosses z = 0, which is the same for a coaxial pair."""
    (x, y, z), (dx, dy, dz) = rotor.position, rotor.axis
    return round(x - z * dx / dz, 2), round(y - z * dy / dz, 2)


def _diameter(model: Model, rotors: list[Spinner], thrust: float) -> Figure:
    def at_loading(loading: float) -> float:
        return math.sqrt(4.0 * thrust / loading / math.pi)

    widest = max((size for rotor in rotors for size in _sizes(model, rotor)), default=None)
    # A smaller shape is a hub, which is likelier where the propeller is drawn as a mesh.
    has_mesh = any(any(rotor.link.at('visual', 'geometry', 'mesh')) for rotor in rotors)
    narrowest = at_loading(HIGH_LOADING if has_mesh else HIGHEST_LOADING)
    if widest and narrowest <= widest.value <= WIDEST:
        return widest
    return guess(rounded(min(at_loading(USUAL_LOADING), WIDEST), 2), 'usual for this mass')


def _sizes(model: Model, rotor: Spinner) -> Iterator[Figure]:
    for part in ('collision', 'visual'):
        for shape in rotor.link.at(part, 'geometry', 'box'):
            sides = model.numbers(shape, shape.attributes.get('size') or shape.text_at('size'), 3)
            yield Figure(rounded(max(sides)), f"from the rotor's box, {model.where(shape)}")
        for shape in rotor.link.at(part, 'geometry', 'cylinder'):
            text = shape.attributes.get('radius') or shape.text_at('radius')
            diameter = rounded(2.0 * model.numbers(shape, text, 1)[0])
            yield Figure(diameter, f"from the rotor's cylinder, {model.where(shape)}")

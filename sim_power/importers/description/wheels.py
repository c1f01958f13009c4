"""A wheeled or tracked drive, from its plugin or from where its wheels are."""

from __future__ import annotations

from sim_power.importers.description.frames import Frames, Spinner
from sim_power.importers.description.model import Model, name_of, stated
from sim_power.importers.description.topics import odometry_topic
from sim_power.importers.sketch import Figure, Sketch, guess, rounded
from sim_power.importers.tree import Element

SKIDDING = ('skidsteer', 'trackedvehicle')
ROLLING = ('ackermann', 'mecanum', 'tricycle', 'planarmove')
PLUGINS = ('diffdrive', *SKIDDING, *ROLLING)
TRACK_TAGS = ('wheel_separation', 'wheelSeparation', 'tracks_separation')
SCRUB = guess(0.3, 'it turns by skidding')
NARROWEST, WIDEST = 0.01, 10.0  # m


def wheeled_drive(model: Model, frames: Frames) -> list[Sketch]:
    plugins = model.plugins_like(*PLUGINS)
    wheels = _wheels(model, frames)
    measured = _measured_track(model, wheels)
    if not (plugins or measured):
        return []
    figures = {'odometry_topic': odometry_topic(model, plugins)}
    if track := _stated_track(model, plugins) or measured:
        figures['track_width'] = track
    if _skids(model, frames, plugins, wheels):
        figures['scrub_resistance'] = SCRUB
    return [Sketch('drive', 'drive_consumer', figures)]


def _wheels(model: Model, frames: Frames) -> list[Spinner]:
    """Return the wheels but for casters; only the driven ones, if ros2_control names them."""
    wheels = [
        spinner
        for spinner in frames.spinners.values()
        if abs(spinner.axis[2]) < 0.3
        and not spinner.is_called('cast[eo]r|roller')
        and (spinner.is_called('wheel|tire|tyre') or _is_round_end(frames, spinner.link))
    ]
    commanded = {name_of(joint) for joint in model.at('ros2_control', 'joint') if _is_driven(joint)}
    driven = [wheel for wheel in wheels if name_of(wheel.joint) in commanded]
    return driven if len(driven) > 1 else wheels


def _is_round_end(frames: Frames, link: Element) -> bool:
    shapes = (shape for geometry in link.at('collision', 'geometry') for shape in geometry.children)
    return frames.is_leaf(link) and any(shape.name in ('cylinder', 'sphere') for shape in shapes)


def _is_driven(joint: Element) -> bool:
    return any(name_of(command) != 'position' for command in joint.all('command_interface'))


def _stated_track(model: Model, plugins: list[Element]) -> Figure | None:
    for plugin in plugins:
        if track := model.figure(plugin, *TRACK_TAGS):
            if NARROWEST <= track.value <= WIDEST:
                return track
            model.doubts.append(f'The track of {track.value:g} m, {track.note}, is not used.')
    return None


def _measured_track(model: Model, wheels: list[Spinner]) -> Figure | None:
    """Return how far the wheels spread along the first one's axle."""
    if not wheels:
        return None
    x, y, _ = wheels[0].axis
    across = [x * wheel.position[0] + y * wheel.position[1] for wheel in wheels]
    track = rounded(max(across) - min(across))
    if not NARROWEST <= track <= WIDEST:
        return None
    source = f'from the joints of {len(wheels)} wheels, {model.where(wheels[0].joint)}'
    if any(abs(x * wheel.axis[0] + y * wheel.axis[1]) < 0.9 for wheel in wheels):
        return guess(track, f'{source}, whose axles are not parallel')
    return Figure(track, source)


def _skids(model: Model, frames: Frames, plugins: list[Element], wheels: list[Spinner]) -> bool:
    if model.plugins_like(*ROLLING) or 'mecanum' in model.name.lower():
        return False
    if model.plugins_like(*SKIDDING):
        return True
    if any(len([*stated(plugin, 'left_joint')]) > 1 for plugin in plugins):
        return True
    is_free = any(frames.is_steered(wheel) or wheel.is_called('mecanum|omni') for wheel in wheels)
    return len(wheels) > 3 and not is_free

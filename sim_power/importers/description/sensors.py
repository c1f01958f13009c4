"""A constant load for each of a model's sensors."""

from __future__ import annotations

from sim_power.core.errors import quoted
from sim_power.importers.description.model import Model, name_of
from sim_power.importers.draft import ros_name
from sim_power.importers.sketch import Sketch, constant, guess
from sim_power.importers.tree import Element

# The first word that a sensor's type contains gives its watts, as of a small product of that kind.
WATTS = (
    (('lidar', 'ray'), 2.0, 'lidar'),
    (('depth', 'rgbd', 'multicamera'), 2.0, 'depth camera'),
    (('camera', 'thermal', 'segmentation'), 1.0, 'camera'),
    (('sonar', 'dvl', 'radar'), 2.0, 'sonar or radar'),
    (('gps', 'navsat'), 0.3, 'GNSS receiver'),
)
OTHER_WATTS = 0.1
LIDAR_3D_WATTS = 10.0


def sensors(model: Model) -> list[Sketch]:
    found = [sensor for part in ('link', 'joint', 'gazebo') for sensor in model.at(part, 'sensor')]
    return [_load(model, sensor) for sensor in found]


def _load(model: Model, sensor: Element) -> Sketch:
    kind = sensor.attributes.get('type', '').lower()
    fitting = (row[1:] for row in WATTS if any(word in kind for word in row[0]))
    watts, what = next(fitting, (OTHER_WATTS, f'{quoted(kind, 30)} sensor'))
    rows = (
        row for tag in ('lidar', 'ray') for row in sensor.at(tag, 'scan', 'vertical', 'samples')
    )
    if any(model.number(count) >= 8 for count in rows):
        watts, what = LIDAR_3D_WATTS, '3D lidar'
    return constant(
        ros_name(name_of(sensor) or kind), guess(watts, f'the {what} at {model.where(sensor)}')
    )

"""The load-cell array's parameters."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.core.errors import number_of, quoted
from sim_power.core.geometry import Pose, Vector
from sim_power.core.notices import Notice
from sim_power.core.params.declaration import UNSET, SettingError, Settings, given, param, params_of
from sim_power.load_cells.statics import ZERO, LoadCellArray, Wrench

DEFAULT_WRENCH_TOPIC = 'wrench'
WRENCH_TIMEOUT, CONTACTS_TIMEOUT = 0.5, 0.1
SHAPES = {
    'wrench_origin': ('x', 'y', 'z'),
    'tare_position': ('x', 'y'),
    'link_pose': ('x', 'y', 'z', 'roll', 'pitch', 'yaw'),
}
FOR_A_WRENCH = ('wrench_origin', 'invert_wrench', 'tare_force', 'tare_position')
FOR_CONTACTS = ('link_pose', 'link_pose_topic')


def coordinates(axis: str, note: str = '') -> tuple[float, ...]:
    return param(
        (), f"List the {axis} position of each load cell in the link's frame.{note}", unit='m'
    )


@dataclass(frozen=True)
class LoadCellSettings(Settings):
    load_cell_names: tuple[str, ...] = param(
        (),
        'This required list names the load cells, in the order in which their forces are '
        'published.',
    )
    load_cell_x: tuple[float, ...] = coordinates('x')
    load_cell_y: tuple[float, ...] = coordinates('y')
    load_cell_z: tuple[float, ...] = coordinates('z', ' If empty, all are at 0.')
    compression_only: bool = param(
        False, 'If true, a load cell lifts off and reads zero instead of reading a negative force.'
    )
    period: float = param(
        0.02,
        'The node publishes its readings at this interval.',
        unit='s',
        minimum=0.001,
        maximum=3600,
    )
    frame_id: str = param(
        '',
        "The centre of pressure is stamped with this frame, which should be the link's. "
        "If empty, the wrench's frame is used.",
    )
    input_timeout: float = param(
        UNSET,
        'The load cells read zero when the latest input is older than this. '
        'If unset, it is 0.5 s for a wrench and 0.1 s for contacts.',
        unit='s',
        above=0,
    )
    wrench_topic: str = param(
        DEFAULT_WRENCH_TOPIC,
        "This WrenchStamped topic gives the load on the cells, in the link's axes. "
        'A positive force.z presses on them.',
        topic=True,
    )
    wrench_origin: tuple[float, ...] = param(
        ZERO, "The wrench is measured at this point (x, y, z) in the link's frame.", unit='m'
    )
    invert_wrench: bool = param(
        False,
        'If true, the wrench is negated. '
        'A Gazebo sensor under a plate needs this with its default measure_direction.',
    )
    tare_force: float = param(
        0.0, 'This weight of the empty plate is subtracted from the wrench.', unit='N'
    )
    tare_position: tuple[float, ...] = param(
        (0.0, 0.0), "The tare_force acts at this point (x, y) in the link's frame.", unit='m'
    )
    contacts_topic: str = param(
        '',
        "If set, the load comes from Gazebo's Contacts messages on this topic instead of a wrench.",
        topic=True,
    )
    link_pose: tuple[float, ...] = param(
        (),
        'With contacts_topic, a fixed link has this pose in the world (x, y, z, roll, pitch, yaw). '
        'Contacts need this or link_pose_topic.',
        unit='m, rad',
    )
    link_pose_topic: str = param(
        '',
        'With contacts_topic, this Pose, PoseStamped or Odometry topic gives the world pose of a '
        'moving link.',
        topic=True,
    )
    noise: float = param(
        0.0,
        'Gaussian noise with this standard deviation is added to the reading of each load cell, '
        'independently of the others.',
        unit='N',
        minimum=0,
    )
    fault_seed: int = param(0, 'This seeds noise. The same seed gives the same noise.', minimum=0)

    def validate(self) -> None:
        self._check_names()
        self._check_places()
        for name, parts in SHAPES.items():
            count = len(getattr(self, name))
            if count != len(parts) and (count or name != 'link_pose'):
                raise SettingError(
                    name, f'has {number_of(count, "number")}; give {", ".join(parts)}'
                )
        if self.contacts_topic and self.wrench_topic != DEFAULT_WRENCH_TOPIC:
            raise SettingError('contacts_topic', 'is given as well as wrench_topic; keep one')

    def _check_names(self) -> None:
        key, seen = 'load_cell_names', set()
        if not self.load_cell_names:
            raise SettingError(
                key, 'is empty; name each cell, and give load_cell_x and load_cell_y'
            )
        for name in self.load_cell_names:
            if not name.strip() or ',' in name:
                raise SettingError(key, f'{quoted(name)} is no name; write a word with no comma')
            if name in seen:
                raise SettingError(key, f'has {quoted(name)} twice; give each cell its own name')
            seen.add(name)

    def _check_places(self) -> None:
        wanted = len(self.load_cell_names)
        for key in ('load_cell_x', 'load_cell_y', 'load_cell_z'):
            count = len(getattr(self, key))
            if count != wanted and (count or key != 'load_cell_z'):
                raise SettingError(
                    key,
                    f'has {number_of(count, "entry", "entries")}; give {wanted}, '
                    'one for each of load_cell_names',
                )
        places: dict[tuple[float, float], str] = {}
        for name, (x, y, _) in zip(self.load_cell_names, self.cells, strict=True):
            if (other := places.setdefault((x, y), name)) != name:
                raise SettingError(
                    'load_cell_x',
                    f'{quoted(other)} and {quoted(name)} are both at x {x:g}, y {y:g}; '
                    'move one, or remove it',
                )

    def notices(self) -> list[Notice]:
        found, cells = [], LoadCellArray(self.cells)
        if cells.dimensions == 0:
            text = 'one cell carries no moment, so Mx and My are lost'
            found.append(Notice('moment_not_measured', '', text, 'add cells for them'))
        elif cells.dimensions == 1:
            angle = round(math.degrees(cells.heading)) % 180
            lost = {0: 'Mx', 90: 'My'}.get(angle, f'{angle}° from x')
            text = f'the cells are in a line, so the moment about it ({lost}) is lost'
            found.append(Notice('moment_not_measured', '', text, 'add a cell off the line for it'))
        if self.contacts_topic and not (self.link_pose or self.link_pose_topic):
            text = "contacts are in the world's frame, and nothing says where the link is"
            fix = 'add link_pose: [x, y, z, roll, pitch, yaw], or link_pose_topic if it moves'
            found.append(Notice('no_link_pose', '', text, fix))
        unused = FOR_A_WRENCH if self.contacts_topic else FOR_CONTACTS
        side = 'with contacts_topic' if self.contacts_topic else 'without contacts_topic'
        return found + [
            Notice('parameter_has_no_effect', '', f'{name} has no effect {side}', 'remove it')
            for name in unused
            if getattr(self, name) not in (params_of(type(self))[name].default, ZERO + ZERO)
        ]

    @property
    def cells(self) -> list[Vector]:
        heights = self.load_cell_z or [0.0] * len(self.load_cell_x)
        return list(zip(self.load_cell_x, self.load_cell_y, heights, strict=True))

    @property
    def timeout(self) -> float:
        usual = CONTACTS_TIMEOUT if self.contacts_topic else WRENCH_TIMEOUT
        return given(self.input_timeout, usual)

    @property
    def fixed_link(self) -> Pose:
        x, y, z, roll, pitch, yaw = self.link_pose or ZERO + ZERO
        return Pose.from_angles((x, y, z), roll, pitch, yaw)

    def net_wrench(self, force: Vector, torque: Vector) -> Wrench:
        """Return a sensor's reading about the link's origin, with our sign and less the tare."""
        if self.invert_wrench:
            force, torque = _negated(force), _negated(torque)
        (x, y, z), (tare_x, tare_y) = self.wrench_origin, self.tare_position
        gross = Wrench().plus(force, (x, y, z), torque)
        return gross.plus((0.0, 0.0, -self.tare_force), (tare_x, tare_y, 0.0))


def _negated(v: Vector) -> Vector:
    return (-v[0], -v[1], -v[2])

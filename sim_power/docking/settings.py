"""The dock detector's parameters."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.core.errors import number_of
from sim_power.core.geometry import Pose, Vector
from sim_power.core.noise import draws_at
from sim_power.core.params.declaration import UNSET, BusSettings, SettingError, given, param
from sim_power.docking.contact import RELEASE_RATIO, DockLimits

DEFAULT_DOCK_TOPICS = ('/model/docking_station/pose',)
DEFAULT_RELEASE = 0.07
DEFAULT_TIMEOUT = 1.0


def contacts_offset(axis: str) -> float:
    return param(0.0, f"The charging contacts are at this {axis} in the dock's frame.", unit='m')


def port_offset(axis: str) -> float:
    return param(
        0.0,
        f"With pose_source odometry, the charging port is at this {axis} in the robot's frame.",
        unit='m',
    )


@dataclass(frozen=True)
class DockSettings(BusSettings):
    dock_pose_topics: tuple[str, ...] = param(
        DEFAULT_DOCK_TOPICS, 'Each of these Pose topics gives the pose of one dock.', topic=True
    )
    dock_poses: tuple[float, ...] = param(
        (),
        'List x, y and yaw for each fixed dock. '
        'If any are given, the default of dock_pose_topics is not used.',
        unit='m, m, rad',
    )
    docking_station_offset_x: float = contacts_offset('x')
    docking_station_offset_y: float = contacts_offset('y')
    docking_station_offset_z: float = contacts_offset('z')
    pose_source: str = param(
        'tf',
        'This selects whether the pose of the charging port comes from TF or from odometry.',
        choices=('tf', 'odometry'),
        read_only=True,
    )
    world_frame: str = param(
        'map',
        'With pose_source tf, the charging port is looked up in this frame. '
        'The dock poses must be in it too.',
        read_only=True,
    )
    charging_port_frame: str = param(
        'charging_port',
        "With pose_source tf, this frame is the robot's charging port.",
        read_only=True,
    )
    tf_topic: str = param(
        '/tf',
        'With pose_source tf, transforms come from this topic. '
        'Static ones come from the same name with _static appended.',
        topic=True,
    )
    odometry_topic: str = param(
        'ground_truth/odom',
        "With pose_source odometry, the robot's pose comes from this Odometry topic. "
        'It must be in the same frame as the dock poses.',
        topic=True,
    )
    charging_port_offset_x: float = port_offset('x')
    charging_port_offset_y: float = port_offset('y')
    charging_port_offset_z: float = port_offset('z')
    tolerance: float = param(
        0.05,
        "The robot docks when its charging port is within this horizontal distance of the dock's "
        'contacts.',
        unit='m',
        above=0,
    )
    release_tolerance: float = param(
        DEFAULT_RELEASE,
        'A docked robot undocks beyond this horizontal distance. '
        'If left at its default, it is raised to at least 1.4 × tolerance.',
        unit='m',
        above=0,
    )
    height_tolerance: float = param(
        0.25,
        "To dock, the charging port must be within this height of the dock's contacts.",
        unit='m',
        above=0,
    )
    yaw_tolerance: float = param(
        UNSET,
        'To dock, the heading of the charging port must be within this angle of yaw_offset. '
        'If unset, any heading will do.',
        unit='rad',
        above=0,
    )
    yaw_offset: float = param(
        0.0, "A correctly docked charging port has this heading in the dock's frame.", unit='rad'
    )
    min_contact_force: float = param(
        0.0,
        'The robot docks when the load cell forces add up to at least this, and undocks when they '
        'have been less for half a second. At 0 the forces are not checked.',
        unit='N',
        minimum=0,
    )
    contact_force_topic: str = param(
        'load_cell_array/forces',
        'The forces for min_contact_force come from this topic of a load_cell_array.',
        topic=True,
    )
    publish_detected_pose: bool = param(
        False,
        "If true, the nearest dock's tag is published on detected_dock_pose, as a camera on the "
        "robot would see it. Nav2's docking server steers by it.",
    )
    detection_range: float = param(
        2.0,
        "With publish_detected_pose, a dock is seen within this distance of the robot's base.",
        unit='m',
        above=0,
    )
    detection_offset: float = param(
        0.21,
        "The tag is this far beyond the base of a docked robot. Nav2's stock file aims 0.18 m "
        'before the tag and stops up to 0.05 m short of that.',
        unit='m',
    )
    base_frame: str = param(
        'base_link',
        'detected_dock_pose is in this frame of the robot. '
        "With pose_source odometry, it must be where the odometry's child frame is.",
    )
    markers_in_base_frame: bool = param(
        False,
        "If true, the docks' markers are in base_frame. "
        'Use it when the frame of the dock poses is not in TF.',
    )
    pose_timeout: float = param(
        DEFAULT_TIMEOUT,
        'The robot counts as undocked when its latest pose or contact force is older than this. '
        "If left at its default, it is raised to twice a slower stream's period.",
        unit='s',
        above=0,
    )
    update_rate: float = param(
        15.0,
        'The detector checks for a dock and publishes the result at this rate.',
        unit='Hz',
        minimum=2,
        maximum=1000,
    )
    exclusive: bool = param(
        False, 'If true, a dock charges one robot at a time, in order of arrival.'
    )
    dock_powered: bool = param(
        True, 'If false, the docks have no power and do not charge this robot.'
    )
    contact_bounce: float = param(
        0.0,
        'The contacts are open at random for this fraction of the time, which interrupts charging.',
        minimum=0,
        maximum=1,
    )
    contact_bounce_period: float = param(
        0.2,
        'With contact_bounce, the contacts stay open or closed for at least this long.',
        unit='s',
        above=0,
    )
    fault_seed: int = param(
        0, 'This seeds contact_bounce. The same seed gives the same bounces.', minimum=0
    )

    def validate(self) -> None:
        if len(self.dock_poses) % 3:
            raise SettingError(
                'dock_poses',
                f'has {number_of(len(self.dock_poses), "number")}; give x, y and yaw for each dock',
            )
        if not (self.dock_poses or self.dock_pose_topics):
            raise SettingError('dock_pose_topics', 'leaves no dock; name one, or give dock_poses')
        if self.limits.release_tolerance < self.tolerance:
            raise SettingError(
                'release_tolerance',
                f'{self.release_tolerance:g} m is under tolerance ({self.tolerance:g} m); raise it',
            )

    def bounces(self, name: str, time: float) -> bool:
        """Tell whether the injected bounce holds the detector `name`'s contacts open at `time`."""
        if not self.contact_bounce:
            return False
        draws = draws_at(self.fault_seed, name, time, self.contact_bounce_period)
        return draws.random() < self.contact_bounce

    @property
    def port_topic(self) -> str:
        return self.tf_topic if self.pose_source == 'tf' else self.odometry_topic

    @property
    def pose_topics(self) -> tuple[str, ...]:
        replaced = self.dock_poses and self.dock_pose_topics == DEFAULT_DOCK_TOPICS
        return () if replaced else self.dock_pose_topics

    @property
    def fixed_docks(self) -> dict[str, Pose]:
        """The fixed docks, named by place so that every robot calls one dock the same."""
        numbers = self.dock_poses
        triples = (numbers[i : i + 3] for i in range(0, len(numbers), 3))
        return {f'({x:g}, {y:g})': Pose.planar(x, y, yaw) for x, y, yaw in triples}

    @property
    def port_offset(self) -> Vector:
        return (
            self.charging_port_offset_x,
            self.charging_port_offset_y,
            self.charging_port_offset_z,
        )

    @property
    def limits(self) -> DockLimits:
        release = self.release_tolerance
        if release == DEFAULT_RELEASE:
            release = max(release, self.tolerance * RELEASE_RATIO)
        return DockLimits(
            contacts_offset=(
                self.docking_station_offset_x,
                self.docking_station_offset_y,
                self.docking_station_offset_z,
            ),
            tolerance=self.tolerance,
            release_tolerance=release,
            height_tolerance=self.height_tolerance,
            yaw_tolerance=given(self.yaw_tolerance, math.inf),
            yaw_offset=self.yaw_offset,
        )

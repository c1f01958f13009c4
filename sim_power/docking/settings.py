"""The dock detector's parameters."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sim_power.docking.contact import RELEASE_RATIO, DockLimits
from sim_power.geometry import Pose, Vector
from sim_power.noise import draws_at
from sim_power.params.declaration import UNSET, BusSettings, SettingError, given, param

DEFAULT_DOCK_TOPICS = ('/model/docking_station/pose',)
DEFAULT_RELEASE = 0.07


def contacts_offset(axis: str) -> float:
    return param(0.0, f"The contacts' {axis} in the dock's frame.", unit='m')


def port_offset(axis: str) -> float:
    return param(0.0, f"With odometry, the port's {axis} in the robot's frame.", unit='m')


@dataclass(frozen=True)
class DockSettings(BusSettings):
    dock_pose_topics: tuple[str, ...] = param(
        DEFAULT_DOCK_TOPICS, 'A Pose topic for each dock.', topic=True
    )
    dock_poses: tuple[float, ...] = param(
        (), 'Fixed docks, as x, y, yaw for each. They replace the default topic.', unit='m, m, rad'
    )
    docking_station_offset_x: float = contacts_offset('x')
    docking_station_offset_y: float = contacts_offset('y')
    docking_station_offset_z: float = contacts_offset('z')
    pose_source: str = param(
        'tf', "Where the port's pose comes from.", choices=('tf', 'odometry'), read_only=True
    )
    world_frame: str = param('map', "With tf, the frame of the docks' poses.", read_only=True)
    charging_port_frame: str = param('charging_port', "With tf, the port's frame.", read_only=True)
    tf_topic: str = param('/tf', 'With tf, its topic; static frames add _static.', topic=True)
    odometry_topic: str = param(
        'ground_truth/odom', "With odometry, its topic, in the docks' frame.", topic=True
    )
    charging_port_offset_x: float = port_offset('x')
    charging_port_offset_y: float = port_offset('y')
    charging_port_offset_z: float = port_offset('z')
    tolerance: float = param(0.05, 'Docked within this horizontal distance.', unit='m', above=0)
    release_tolerance: float = param(
        DEFAULT_RELEASE,
        'Released beyond this. Left at its default, it is at least 1.4 × tolerance.',
        unit='m',
        above=0,
    )
    height_tolerance: float = param(0.25, 'Docked within this height.', unit='m', above=0)
    yaw_tolerance: float = param(
        UNSET, 'Docked within this heading. Unset: any heading.', unit='rad', above=0
    )
    yaw_offset: float = param(0.0, "The docked port's heading in the dock's frame.", unit='rad')
    min_contact_force: float = param(
        0.0, 'Docked only while the load cells add up to this; 0 is off.', unit='N', minimum=0
    )
    contact_force_topic: str = param(
        'load_cell_array/forces', "A load-cell array's forces, for min_contact_force.", topic=True
    )
    pose_timeout: float = param(
        1.0, 'An older port pose or force is not docked.', unit='s', above=0
    )
    update_rate: float = param(15.0, 'How often it publishes.', unit='Hz', minimum=2, maximum=1000)
    exclusive: bool = param(False, 'A dock serves only the robot that came first.')
    dock_powered: bool = param(True, 'False makes the docks dead.')
    contact_bounce: float = param(
        0.0, 'Share of the time that bouncing contacts are open.', minimum=0, maximum=1
    )
    contact_bounce_period: float = param(0.2, 'How long a bounce lasts.', unit='s', above=0)
    fault_seed: int = param(0, 'The same seed gives the same bounces.', minimum=0)

    def validate(self) -> None:
        if len(self.dock_poses) % 3:
            raise SettingError(
                'dock_poses', f'has {len(self.dock_poses)} numbers; give x, y and yaw for each dock'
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

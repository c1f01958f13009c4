"""The parameters of the examples' pilot."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.core.params.declaration import BusSettings, SettingError, param


@dataclass(frozen=True)
class PilotSettings(BusSettings):
    odometry_topic: str = param(
        'ground_truth/odom',
        "The pilot reads the robot's pose from this Odometry topic.",
        topic=True,
    )
    state_topic: str = param(
        'battery_state',
        'The pilot reads the state of charge from this BatteryState topic.',
        topic=True,
    )
    cmd_vel_topic: str = param(
        'cmd_vel_in', 'The pilot publishes Twist commands on this topic.', topic=True
    )
    tool_topic: str = param(
        '',
        'If set, the pilot publishes a Float64 command for a tool, such as a brush, on this topic.',
        topic=True,
    )
    tool_command: float = param(
        1.0, 'The pilot sends this value on tool_topic while it patrols, and 0 at other times.'
    )
    waypoints: tuple[float, ...] = param(
        (0.0, 0.0, 1.0, 0.0),
        'The robot patrols through these points. List x and y for each one.',
        unit='m',
    )
    docked_pose: tuple[float, ...] = param(
        (2.0, 0.0, 0.0), 'The robot drives to this pose (x, y, yaw) to dock.', unit='m, m, rad'
    )
    speed: float = param(0.5, 'The robot patrols at this speed.', unit='m/s', above=0)
    return_percentage: float = param(
        0.3, 'The robot returns to the dock below this state of charge.', minimum=0, maximum=1
    )
    leave_percentage: float = param(
        0.9, 'The robot leaves the dock at this state of charge.', minimum=0, maximum=1
    )
    steady_command: tuple[float, ...] = param(
        (),
        'If set, the pilot repeats this forward speed, climb rate and turn rate instead of '
        'patrolling.',
        unit='m/s, m/s, rad/s',
    )

    def validate(self) -> None:
        if len(self.steady_command) not in (0, 3):
            raise SettingError(
                'steady_command', 'is not a command; give forward speed, climb rate and turn rate'
            )
        if len(self.waypoints) < 4 or len(self.waypoints) % 2:
            raise SettingError('waypoints', 'is not a patrol; give x and y of two or more corners')
        if len(self.docked_pose) != 3:
            raise SettingError('docked_pose', 'is not a pose; give x, y and yaw')
        if self.leave_percentage <= self.return_percentage:
            raise SettingError('leave_percentage', 'is not above return_percentage; raise it')

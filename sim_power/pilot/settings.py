"""The parameters of the examples' pilot."""

from __future__ import annotations

from dataclasses import dataclass

from sim_power.params.declaration import BusSettings, SettingError, param


@dataclass(frozen=True)
class PilotSettings(BusSettings):
    odometry_topic: str = param('ground_truth/odom', "The robot's pose.", topic=True)
    state_topic: str = param('battery_state', 'The battery.', topic=True)
    cmd_vel_topic: str = param('cmd_vel_in', 'Where Twist commands go.', topic=True)
    tool_topic: str = param('', "Where a tool's Float64 command goes.", topic=True)
    tool_command: float = param(1.0, "The tool's command while it patrols; otherwise it is 0.")
    waypoints: tuple[float, ...] = param(
        (0.0, 0.0, 1.0, 0.0), 'The patrol, as x, y for each corner.', unit='m'
    )
    docked_pose: tuple[float, ...] = param(
        (2.0, 0.0, 0.0), "The robot's x, y and yaw when it is docked.", unit='m, m, rad'
    )
    speed: float = param(0.5, 'Patrol speed.', unit='m/s', above=0)
    return_percentage: float = param(0.3, 'It heads home under this.', minimum=0, maximum=1)
    leave_percentage: float = param(0.9, 'It leaves the dock at this.', minimum=0, maximum=1)
    steady_command: tuple[float, ...] = param(
        (),
        'A forward speed, climb rate and turn rate to hold, in place of the patrol.',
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

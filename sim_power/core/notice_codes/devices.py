"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'twist_in_other_frame': "Odometry's pose shows which frame its twist is in, and it is read so.",
    'figure_not_needed': 'A figure is not used, as another decides the power.',
    'factors_beside_hover_power': 'With hover_power, only the ratio of the two factors counts.',
}

ASSUMPTIONS: dict[str, str] = {
    'no_orientation': 'Odometry has no usable orientation, so the robot is taken to be level.',
    'taken_as_holding_place': 'A thruster with no odometry and no drag pushes a vehicle at rest.',
    'taken_as_hovering': 'A drone that comes down and stops well above the ground hovers there.',
}

FAULTS: dict[str, str] = {
    'pose_contradicts_twist': 'The pose of odometry does not move or climb as its twist says.',
    'mixed_odometry': 'One topic has the odometry of several robots or publishers.',
    'odometry_zigzags': 'Odometry goes up and down between messages, which costs energy.',
    'joint_never_came': 'A joint that is listed in joints is in no message.',
    'joint_went_silent': 'A joint stops coming while it turns, and the others go on.',
    'no_joint_effort': 'Joints or rotors turn, and their effort is missing, NaN or always 0.',
    'no_holding_torque': 'A motor with a winding_resistance reports no torque.',
    'size_missing': "The energy depends on a track's width, inertia or slow-down that is unset.",
    'hover_power_under_ideal': "A drone's hover_power is less than ideal rotors would need.",
    'hover_speed_guessed': 'Rotors with a hover_power turn, and hover_speed is unset.',
    'water_speed_unknown': 'A thruster with no odometry drives a hull whose drag is stated.',
    'flight_unknown': "A drone's odometry does not tell when it hovers and when it stands.",
}

UNSORTED: dict[str, str] = {}

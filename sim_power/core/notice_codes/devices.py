"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'no_orientation': 'Odometry has no usable orientation, so the robot is taken to be level.',
    'twist_in_other_frame': 'The twist of odometry seems not to be in twist_frame.',
    'pose_contradicts_twist': 'The pose of odometry does not move as its twist says.',
    'joint_never_came': 'A joint that is listed in joints is in no message.',
    'odometry_zigzags': 'Odometry goes up and down between messages, which costs energy.',
    'no_joint_effort': 'Joints or rotors turn but report no effort, so they draw nothing.',
    'no_holding_torque': 'A joint reports no torque, so holding it still costs nothing.',
    'hover_power_under_ideal': "A drone's hover_power is less than ideal rotors would need.",
    'factors_beside_hover_power': 'With hover_power, only the ratio of the two factors counts.',
    'taken_as_hovering': 'A drone that is still and off the ground is taken to hover.',
    'taken_as_landed': 'A drone that is still and near the ground is taken to have its rotors off.',
    'hover_speed_guessed': 'The first steady speed of the rotors was taken for that of a hover.',
}

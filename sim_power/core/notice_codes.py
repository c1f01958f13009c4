"""Every notice's code and its meaning, by subject. `make docs` makes docs/notices.md of them.

A code is never renamed, and never given another meaning.
"""

PARAMETER_FILES: dict[str, str] = {
    'inherited_value': 'A launch file sets a common name for every node, and ours took it.',
    'level_under_floor': 'A switching level is under floor_percentage, so it is never reached.',
    'nested_robot': "A block that looks like another robot's runs as a part of this one.",
    'no_kind': 'A block looks like one of ours but has no kind, so it is not run.',
    'node_without_block': 'No block of its parameter file matches a node, so it runs on defaults.',
    'overridden_value': 'A later block, or the launch file, overrides a value.',
    'qos_overrides_ignored': 'The QoS of the topics is fixed, so qos_overrides are ignored.',
    'set_by_the_bank': 'A value on a pack has no effect, because its bank decides it.',
    'shared_state_topic': 'Two batteries publish on the same state_topic.',
    'shared_value_ignored': 'A value given to every node does not suit ours, so it is ignored.',
    'source_cannot_charge': "A source charges nothing, as the battery's mode ignores the load.",
    'source_never_stops': 'A source starts at a level at which the battery takes no charge.',
    'unknown_node': 'A -p flag names a node that this process does not run, so it is ignored.',
    'unknown_parameter': 'No node has a parameter of this name, so its value is ignored.',
    'unused_block': "A block matches no node in this robot's namespace.",
}

BATTERIES: dict[str, str] = {
    'parameter_has_no_effect': 'A parameter is set, but does nothing beside the others.',
    'set_percentage_in_file': 'A file has set_percentage, which is for a running node.',
    'low_under_critical': 'The level is never LOW, as CRITICAL comes first.',
    'floor_over_charge': 'The battery starts under its floor, so its charge never falls.',
    'charge_voltage_low': "The charger's voltage cannot take the battery past half charge.",
    'preset_lists_condensed': "A preset's lists were shortened to go with a list of your own.",
    'preset_voltages_replaced': 'A straight line replaces the voltages of a preset.',
    'preset_resized': 'A preset has another capacity, but keeps its resistance or its heat.',
    'unlike_packs': 'Packs in parallel are full at very different voltages.',
    'charge_below_fitted_range': 'The charge fell well under any that the battery was fitted to.',
    'charge_above_fitted_range': 'The charge was well over any that the battery was fitted to.',
    'current_beyond_fitted_range': 'The current was well over any that the battery was fitted to.',
    'temperature_below_fitted_range': 'The battery was much colder than when it was fitted.',
    'temperature_above_fitted_range': 'The battery was much warmer than when it was fitted.',
}

DEVICES: dict[str, str] = {
    'messages_too_far_apart': 'A load lapsed between messages, so energy may be missing.',
    'no_orientation': 'Odometry has no usable orientation, so the robot is taken to be level.',
    'twist_in_other_frame': 'The twist of odometry seems not to be in twist_frame.',
    'pose_contradicts_twist': 'The pose of odometry does not move as its twist says.',
    'odometry_zigzags': 'Odometry goes up and down between messages, which costs energy.',
    'joint_never_came': 'A joint that is listed in joints is in no message.',
    'no_joint_effort': 'Joints or rotors turn but report no effort, so they draw nothing.',
    'no_holding_torque': 'A joint reports no torque, so holding it still costs nothing.',
    'hover_speed_guessed': 'The first steady speed of the rotors was taken for that of a hover.',
    'hover_power_under_ideal': "A drone's hover_power is less than ideal rotors would need.",
    'factors_beside_hover_power': 'With hover_power, only the ratio of the two factors counts.',
    'taken_as_hovering': 'A drone that is still and off the ground is taken to hover.',
    'taken_as_landed': 'A drone that is still and near the ground is taken to have its rotors off.',
    'default_propeller': "A thruster has Gazebo's default propeller, which is 2 cm across.",
    'sun_under_horizon': 'The sun_direction of a panel points down, so it gives nothing.',
    'negative_source_power': 'A source was sent negative watts, which count as 0.',
    'dock_input_missing': 'The robot is not docked, as a pose or the contact forces never came.',
    'dock_input_stale': 'The robot is not docked, as its pose or the contact forces are too old.',
    'no_base_pose': "A dock's tag cannot be published, as the pose of the robot's base is unknown.",
    'moment_not_measured': 'The load cells are too few, or in a line, to measure every moment.',
    'wrench_pulls': 'The wrench pulls on load cells that only press, so they read zero.',
}

RUNS: dict[str, str] = {
    # codes of system/ and planning/
}

LOGS: dict[str, str] = {
    # codes of logs/
}

FITS: dict[str, str] = {
    'voltage_glitches': 'Single voltages that jump away and back were left out of the fit.',
    'rows_fit_as_ends': "Each row's current is read as ending at its time, as that fits best.",
    'rows_fit_otherwise': 'The logs fit clearly better with the other value of `--rows`.',
    'voltage_fitted_poorly': "The fitted battery misses a log's voltage by over 2%.",
    'little_charge_covered': 'The logs span under a tenth of the capacity that was given.',
    'several_packs': "The logs' resistances differ like those of several packs.",
    'chemistry_assumed': 'The chemistry and the number of cells were guessed from the voltages.',
    'chemistry_ambiguous': 'The voltages also suit another chemistry or number of cells.',
    'chemistry_unknown': 'The voltages suit no usual pack, so the logs are taken to start full.',
    'chemistry_flags_unused': '`--chemistry` and `--cells` had no effect on the fit.',
    'ocv_log_too_fast': 'The slow discharge is too fast to show the open-circuit voltage.',
    'far_from_ocv_log': "A log's voltage lies far from that of the slow discharge.",
    'steady_load_assumed': 'A log has no current, so it is read as a steady run-down.',
    'pack_taken_from_file': "The robot's file gave the capacity or cells that the logs left open.",
    'logs_of_one_cell': "The logs seem to be of one cell, which replaced the robot's whole pack.",
    'pack_voltage_changed': 'The fitted pack has another voltage than the one that it replaced.',
    'capacity_loss_kept': "The file's `capacity_loss` still reduces the fitted capacity.",
    'calibrated_without_shedding': 'A calibration takes every consumer to have stayed on.',
    'charging_left_out': 'Rows in which a standing robot charges were left out of a calibration.',
    'log_given_twice': 'A log is the same as another, and counts once.',
    'no_interval': 'One log cannot show how far to trust a calibration.',
    'wide_interval': "The logs predict each other's energy badly.",
    'energy_fitted_poorly': "The calibrated consumers miss the one log's energy by over 10%.",
    'log_disagrees': 'A log uses much more or less energy than the other logs predict.',
    'standing_power_differs': 'The calibrated consumers miss what the robot draws while it stands.',
    'climb_reversed': 'The power falls as the robot climbs, as if the slope had the wrong sign.',
    'power_out_of_step': "A log's power comes seconds before or after its motion.",
    'power_unrelated_to_motion': "A log's power and motion both vary, but not together.",
    'parameter_at_limit': 'A calibrated parameter came out at its upper limit.',
    'calibration_unsettled': 'A calibration stopped before its values had settled.',
    'values_shared_by_robots': "One robot's values were written into blocks that others share.",
}

IMPORTS: dict[str, str] = {
    # codes of importers/
}

NODES: dict[str, str] = {
    'contacts_after_reset': "A world reset may have ended the load cells' contact sensors.",
    'drive_not_stopped': 'An empty battery cannot stop this robot in Gazebo without a power_gate.',
    'duplicate_node_name': 'Two processes with a minimal graph have the same node name.',
    'failed_request': 'A node could not answer a service request.',
    'front_not_measured': 'A robot has mesh collisions, so the place of its front is a guess.',
    'gate_feeds_itself': "A gate's input and output are the same topic, so it passes nothing.",
    'gate_hears_nothing': 'A gate stays closed, because its battery or consumer has not spoken.',
    'no_clock': 'use_sim_time is on, but nothing publishes /clock.',
    'no_contacts': "Nothing publishes the load cells' contacts_topic.",
    'queue_overflow': 'Messages came faster than they could be read, and some were lost.',
    'robot_detached': 'The robot or its world has left Gazebo, so it cannot be attached again yet.',
    'second_clock': '/clock seems to have two publishers, so only its latest time is followed.',
    'silent_topic': 'Nothing has come on a topic that a node needs.',
    'skipped_message': 'A message was not valid or could not be used, so it was skipped.',
    'true_pose_used': "A node reads Gazebo's true pose in place of the one that its file names.",
    'type_clash': 'One process would use a topic with two message types, which ROS does not allow.',
    'unknown_message_type': 'A topic has a message type that is not installed.',
    'wrong_message_type': 'A topic is published with a type that the node cannot read.',
    'wrong_stamps': "A topic's stamps do not follow the clock, so arrival times are used.",
}

GROUPS = {
    'Parameter files': PARAMETER_FILES,
    'Batteries': BATTERIES,
    'Consumers, sources, docks and load cells': DEVICES,
    'Runs and missions': RUNS,
    'Logs and bags': LOGS,
    'Fitting and calibrating': FITS,
    'Importing, and init': IMPORTS,
    'Running nodes and watchers': NODES,
}

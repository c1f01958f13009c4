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
    'charge_below_fitted_range': 'The charge fell well under any that the battery was fitted to.',
    'charge_above_fitted_range': 'The charge was well over any that the battery was fitted to.',
    'current_beyond_fitted_range': 'The current was well over any that the battery was fitted to.',
    'temperature_below_fitted_range': 'The battery was much colder than when it was fitted.',
    'temperature_above_fitted_range': 'The battery was much warmer than when it was fitted.',
}

DEVICES: dict[str, str] = {
    # codes of devices/, docking/ and load_cells/
}

RUNS: dict[str, str] = {
    # codes of system/ and planning/
}

LOGS: dict[str, str] = {
    # codes of logs/
}

FITS: dict[str, str] = {
    # codes of fit/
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

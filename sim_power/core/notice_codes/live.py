"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {
    'custom_device': 'Your own consumer or source called `self.warn`.',
    'skipped_message': 'A message was not valid, so the one before it holds.',
    'drive_not_stopped': 'An empty battery cannot stop this robot in Gazebo without a power_gate.',
    'true_pose_used': "A node reads Gazebo's true pose in place of the one that its file names.",
    'robot_detached': 'The robot or its world has left Gazebo, so it cannot be attached again yet.',
    'named_like_bus': "A consumer has its bus's name, so it has no `~/powered` of its own.",
    'gate_has_no_input': "Nothing has come on a gate's input_topic, so it has passed nothing on.",
    'gate_overflow': 'Messages came faster than a gate could pass them on, and it dropped some.',
    'duplicate_node_name': 'Two processes with a minimal graph have the same node name.',
    'failed_request': 'A node could not answer a service request.',
    'level_unreachable': 'A switch waits for a charge that is over the charge limit.',
    'battery_stopped': 'A battery was stopped together with the watch, and its figures end there.',
    'charge_raised': 'set_percentage raised the charge during the watch.',
    'contact_not_counted': 'The robot met a charger too soon after leaving one to have docked.',
    'ran_with_time_scale': 'The battery had a time_scale, which changes its charge but not the Wh.',
    'unserved_energy_counted': "The consumers' Wh include what they asked for during a cut-off.",
    'wrong_percentage_scale': "Another driver's percentage is not on the scale of 0 to 1.",
    'battery_not_judged': "A BatteryState topic is another driver's, so the verdict leaves it out.",
    'cutoff_not_judged': 'A battery cut off, which is a failure only with --reserve.',
    'logbook_unreadable': 'A message on /power_logbook is not from this version, and was skipped.',
}

ASSUMPTIONS: dict[str, str] = {
    'second_clock': 'Two publishers of /clock are taken for one simulation; the latest counts.',
    'front_not_measured': "A robot's charging port is taken to be ahead of its measured shapes.",
}

FAULTS: dict[str, str] = {
    'node_without_block': 'No block of its parameter file matches a node, so it runs on defaults.',
    'device_failed': 'The code of a consumer or a source raised an error.',
    'inputs_misspelt': 'Your consumer has a method `input`, where `inputs` is meant.',
    'silent_topic': 'Nothing that a node can use has come on a topic, or its stream has stopped.',
    'input_missing': "A consumer's or a source's stream stopped for a while, or began too late.",
    'messages_skipped': 'Over 2% of the messages on a topic were not valid.',
    'queue_overflow': 'Messages came faster than they could be read, and some were lost.',
    'wrong_message_type': 'A topic is published with a type that the node cannot read.',
    'unknown_message_type': 'A topic has a message type that is not installed.',
    'type_clash': 'One process would use a topic with two message types, which ROS does not allow.',
    'no_clock': 'A node follows /clock, but nothing publishes it.',
    'clocks_differ': 'A consumer or a source runs on another clock than its battery.',
    'no_battery': 'No battery is on the bus of a running consumer or source.',
    'second_battery': 'Two running batteries are on one bus.',
    'name_shared': 'Two consumers have the same node name, so one may be counted twice.',
    'device_silent': 'A consumer or a source in another process stopped reporting.',
    'charger_silent': 'The dock detector fell silent while docked, so charging stopped.',
    'settings_unknown': "A path estimator does not know another node's present parameters.",
    'gate_feeds_itself': "A gate's input and output are the same topic, so it passes nothing.",
    'gate_hears_nothing': 'A gate stays closed, because its battery or consumer has not spoken.',
    'no_contacts': "Nothing publishes the load cells' contacts_topic.",
    'contacts_after_reset': "The load cells' contact sensor has been silent since a world reset.",
    'low_point_missed': 'So many messages were lost that the lowest charge may be among them.',
    'no_time_passed': "The battery's clock stood still for the whole watch.",
}

UNSORTED: dict[str, str] = {}

"""Codes and their meanings, by the kinds in `__init__.py`."""

RIGHT: dict[str, str] = {}

ASSUMPTIONS: dict[str, str] = {}

FAULTS: dict[str, str] = {}

UNSORTED: dict[str, str] = {
    'node_without_block': 'No block of its parameter file matches a node, so it runs on defaults.',
    'second_clock': '/clock seems to have two publishers, so only its latest time is followed.',
    'custom_device': 'Your own consumer or source called `self.warn`.',
    'device_failed': 'The code of a consumer or a source raised an error, so it kept its power.',
    'inputs_misspelt': 'Your consumer has a method `input`, where `inputs` is meant.',
    'skipped_message': 'A message was not valid or could not be used, so it was skipped.',
    'drive_not_stopped': 'An empty battery cannot stop this robot in Gazebo without a power_gate.',
    'front_not_measured': 'A robot has mesh collisions, so the place of its front is a guess.',
    'true_pose_used': "A node reads Gazebo's true pose in place of the one that its file names.",
    'robot_detached': 'The robot or its world has left Gazebo, so it cannot be attached again yet.',
    'named_like_bus': "A consumer has its bus's name, so it has no `~/powered` of its own.",
    'contacts_after_reset': "A world reset may have ended the load cells' contact sensors.",
    'no_contacts': "Nothing publishes the load cells' contacts_topic.",
    'gate_feeds_itself': "A gate's input and output are the same topic, so it passes nothing.",
    'gate_hears_nothing': 'A gate stays closed, because its battery or consumer has not spoken.',
    'type_clash': 'One process would use a topic with two message types, which ROS does not allow.',
    'duplicate_node_name': 'Two processes with a minimal graph have the same node name.',
    'no_clock': 'use_sim_time is on, but nothing publishes /clock.',
    'wrong_message_type': 'A topic is published with a type that the node cannot read.',
    'failed_request': 'A node could not answer a service request.',
    'queue_overflow': 'Messages came faster than they could be read, and some were lost.',
    'silent_topic': 'Nothing has come on a topic that a node needs.',
    'unknown_message_type': 'A topic has a message type that is not installed.',
    'battery_stopped': 'A battery stopped just before the watch did, so its figures end early.',
    'charge_raised': 'set_percentage raised the charge, which may hide a lower one.',
    'consumer_drew_nothing': 'A consumer in another process than its battery has drawn nothing.',
    'contact_not_counted': 'The robot met a charger too soon after leaving one to have docked.',
    'input_missing': 'A topic of a consumer or a source never came, or stopped for a while.',
    'low_point_missed': 'So many messages were lost that the lowest charge may be among them.',
    'no_time_passed': "The battery's clock stood still for the whole watch.",
    'ran_with_time_scale': 'The battery had a time_scale, which changes its charge but not the Wh.',
    'unserved_energy_counted': "The consumers' Wh include what they asked for during a cut-off.",
    'wrong_percentage_scale': "Another driver's percentage is not on the scale of 0 to 1.",
    'battery_not_judged': "A BatteryState topic is another driver's, so the verdict leaves it out.",
    'cutoff_not_judged': 'A battery cut off, which is a failure only with --reserve.',
    'logbook_unreadable': 'A message on /power_logbook is not from this version, and was skipped.',
    'charger_silent': 'The dock detector fell silent while docked, so charging stopped.',
    'device_silent': 'A consumer or a source in another process stopped reporting.',
    'level_unreachable': 'A switch waits for a charge that is over the charge limit.',
    'name_shared': 'Two consumers have the same node name, and both are counted.',
}

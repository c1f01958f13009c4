"""Everything that talks to a running ROS 2: nodes, their runtime, launch and the watcher."""

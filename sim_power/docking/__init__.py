"""Docking: whether a robot's charging port is on a dock, and who gets a shared one."""

"""Running one node or hundreds in a process, with no executor."""

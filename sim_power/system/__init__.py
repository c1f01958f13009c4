"""A robot's power system: the bus, what is metered and switched on it, and its figures."""

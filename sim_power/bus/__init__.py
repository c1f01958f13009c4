"""The power bus: what joins a battery to its consumers, its docks and the gate."""

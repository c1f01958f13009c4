"""The `open_circuit` mode: an equivalent circuit with its heat, charger and protection."""

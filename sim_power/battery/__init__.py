"""The battery: its parameters, its modes and their physics, and the shipped presets."""

"""From measured logs to a battery's parameters."""

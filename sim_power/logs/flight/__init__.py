"""PX4's and ArduPilot's logs, read into a profile with their motion."""

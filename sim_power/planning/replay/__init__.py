"""Replaying a bag through a robot's power system."""

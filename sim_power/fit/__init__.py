"""Fitting a battery, and the consumers, to measured logs."""

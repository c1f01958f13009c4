"""Fitting a robot's consumers to logs of its motion and power."""

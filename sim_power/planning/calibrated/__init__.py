"""How far a calibration holds."""

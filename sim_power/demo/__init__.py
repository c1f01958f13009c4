"""`sim-power demo`: the real nodes and pilot, against robots that are only kinematics."""

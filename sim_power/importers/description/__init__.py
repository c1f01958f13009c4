"""Reading what draws power from a robot's URDF or SDF. `robot` is the way in."""

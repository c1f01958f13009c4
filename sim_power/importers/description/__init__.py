"""Reading what draws power from a robot's URDF or SDF.

`loading` opens the files, `model` is one robot in them, `frames` places its parts, and each other
module reads one thing from a model.
"""

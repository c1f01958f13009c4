"""One module for each `sim-power` command, named after it (`import_` for `import`).

A module's docstring is its help, `add_arguments(parser)` declares its flags, and `run(args)`
returns its exit code. It imports rclpy, numpy, scipy, matplotlib and rich only inside `run`.
"""

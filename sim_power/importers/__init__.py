"""Turning other tools' files into a parameter file, through the one model in `draft`.

For `import`, `formats` hands the text to its source's module. For `init`, `starter` joins what
`description/` reads with one of `known_robots`. `writing` checks and writes the drafts of both.
"""

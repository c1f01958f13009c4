"""Turning another simulator's configuration into a parameter file.

A reader (`xml_reader`, `json_reader`, `ini_reader`, `yaml_reader`) parses the text, a source's
module makes drafts of nodes from it, and `document` checks and writes them.

For `init`, `description/` reads a URDF or SDF, `starter` joins that with one of `known_robots`, and
`starter_file` writes the result.
"""

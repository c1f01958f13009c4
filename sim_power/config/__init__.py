"""The kinds of node, and a parameter file read into nodes and robots."""

"""Parameters: declaring them, and reading and writing the files that hold them."""

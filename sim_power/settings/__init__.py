"""Parameters: their declarations, their validation, and the files that hold them."""

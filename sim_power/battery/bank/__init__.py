"""Several packs on one bus, which to all else are one battery."""

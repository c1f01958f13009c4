"""The pilot that drives the examples' robots."""

"""What feeds a bus, other than a dock."""

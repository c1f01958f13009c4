"""Every picture that a command draws."""

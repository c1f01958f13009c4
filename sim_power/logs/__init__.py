"""Profiles, and every reader that makes one."""

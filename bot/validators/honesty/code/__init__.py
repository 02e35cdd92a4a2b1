"""Shortcuts in source code and settings."""

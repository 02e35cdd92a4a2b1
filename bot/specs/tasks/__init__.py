"""Reads the tasks of each kind of task file."""

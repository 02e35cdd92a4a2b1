"""Reads requirements, compares them, and traces them to tasks, code and tests."""

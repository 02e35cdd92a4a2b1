"""Starts agents' processes, limits them, and cleans up after them."""

"""Runs the IR of a file on what is known about each value. Start at `entry_points`, then `interpreter`."""

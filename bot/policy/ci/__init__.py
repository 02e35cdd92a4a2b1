"""Judges what CI has reported on a commit, and what it has yet to report."""

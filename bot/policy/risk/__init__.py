"""Judges how likely a change is to need a fix."""

"""Reads the `/morph` commands in comments and reviews, and works out what they add up to."""

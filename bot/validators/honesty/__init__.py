"""Finds work that only looks done, by comparing the two sides of a whole change."""

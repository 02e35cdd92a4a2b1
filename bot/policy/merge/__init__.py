"""Decides whether morph merges a pull request, and what it starts afterwards."""

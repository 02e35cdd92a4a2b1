"""Reads features and requirements from git, and what a change does to them."""

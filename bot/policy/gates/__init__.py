"""Evaluates the gates. The rules are the same on GitHub and on a laptop."""

"""Reads test files of every framework into one form: tests, their assertions and their cases."""

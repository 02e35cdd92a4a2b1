"""Reads general file formats, such as JSON and YAML, with the line of every value."""

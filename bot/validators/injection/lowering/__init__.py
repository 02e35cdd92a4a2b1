"""Turns each language's syntax tree into the one small language in `ir`."""

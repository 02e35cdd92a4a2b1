"""Decides whether an agent's work is real. `morph run` and `morph hook stop` both ask here."""

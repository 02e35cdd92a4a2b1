"""Turns an agent's files into commits on the feature's branch."""

"""Reads the facts that a change's risk is judged from, and what became of changes that have merged."""

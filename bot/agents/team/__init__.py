"""Describes a team's agents: their roles, their command lines, their prompts and their answers."""

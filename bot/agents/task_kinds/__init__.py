"""Tells from a task's words who does it, and what shows that it is done.

`decide.py` holds the decisions, and knows no language. The words are in `languages/`, one table for each language.
"""

from bot.agents.task_kinds.decide import TaskKind, kind_of

__all__ = ["TaskKind", "kind_of"]

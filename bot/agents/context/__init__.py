"""Chooses what an agent is told about the team's ways: its own rules, a prime, roles and a few standards."""

from bot.agents.context.choice import BUDGET, Context, choose_context

__all__ = ["BUDGET", "Context", "choose_context"]

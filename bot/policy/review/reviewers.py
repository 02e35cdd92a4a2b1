"""Which reviewers a pull request is waiting for."""

from bot.model.turns import Turn


def expected_reviewers(turn: Turn) -> tuple[str, ...]:
    """Returns those who were asked and can settle it, or else all who can. It is empty when anyone can."""
    allowed = {name.removeprefix("@").lower() for name in turn.logins}
    if not allowed or any("/" in name for name in allowed):
        return turn.asked or turn.logins
    return tuple(name for name in turn.asked if name.lower() in allowed) or turn.logins

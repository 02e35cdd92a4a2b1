"""The hidden first lines by which morph finds its own comment, and the ledger commit that the comment rests on."""

from bot.model.regex import regex

MARKER = "<!-- morph -->"
_LEDGER_COMMIT = regex(rf"{MARKER}\s+<!-- ledger ([0-9a-f]{{40,64}}) -->")


def with_marker(body: str, ledger_commit: str | None) -> str:
    return f"{MARKER}\n<!-- ledger {ledger_commit} -->\n{body}" if ledger_commit else f"{MARKER}\n{body}"


def ledger_commit_in(comment: str) -> str | None:
    match = _LEDGER_COMMIT.match(comment)
    return match[1] if match else None

"""A verdict as Markdown: the one comment, the job summary, and `morph check --format markdown`."""

from bot.render.comment.brief import COMMENT_BYTES, SUMMARY_BYTES, verdict_markdown
from bot.render.comment.marker import MARKER, ledger_commit_in, with_marker
from bot.render.comment.places import Links

__all__ = ["COMMENT_BYTES", "MARKER", "SUMMARY_BYTES", "Links", "ledger_commit_in", "verdict_markdown", "with_marker"]

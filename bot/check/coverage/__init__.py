"""Reads coverage reports, and says which of a change's lines ran. The reports are untrusted."""

from bot.check.coverage.measure import CoverageReader, local_coverage

__all__ = ["CoverageReader", "local_coverage"]

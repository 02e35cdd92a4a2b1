"""Reads what CI produced: JUnit XML and TRX into case counts, SARIF into findings. All of it is untrusted."""

from bot.check.reports.archives import Budget
from bot.check.reports.counting import count_archive, count_files, count_patterns, pooled, total
from bot.check.reports.local_files import find_reports
from bot.check.reports.sarif import sarif_findings

__all__ = [
    "Budget",
    "count_archive",
    "count_files",
    "count_patterns",
    "find_reports",
    "pooled",
    "sarif_findings",
    "total",
]

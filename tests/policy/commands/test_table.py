from pathlib import Path

from bot.policy.commands.table import help_rows

MANUAL = Path(__file__).parents[3] / "docs" / "commands.md"


def test_the_manual_lists_every_command_as_the_table_has_it():
    rows = "".join(f"| `{usage}` | {who} | {text} |\n" for usage, who, text in help_rows())
    assert rows in MANUAL.read_text(encoding="utf-8"), f"Put these rows into {MANUAL.name}:\n{rows}"

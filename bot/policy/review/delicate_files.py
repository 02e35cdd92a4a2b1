"""The files in which a few lines can do much harm, such as a workflow, a migration or the code for signing in."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import dirname

from bot.config.paths import PathKinds
from bot.model.change import Change
from bot.model.evidence.risk import EditKind, FileEdit
from bot.model.files import FileChange
from bot.model.regex import regex
from bot.model.review import Spot
from bot.model.verdict import Verdict

_SENSITIVE = "is sensitive"
_MIGRATION = "migrates the database"
_OLD_MIGRATION = "alters a migration that may already have run"
_SCHEMA = "is a schema"
_MISSED_IF_DELETED = (_SENSITIVE, _MIGRATION, _OLD_MIGRATION, "is protected", "steers CI", "is infrastructure code")
"""Deleting one of these can do harm that no build shows. Any other deletion is most often tidying."""
FOR_AGENTS = "instructs coding agents"
_FEWEST_LINES_OF_A_DOCUMENT = 10
_MOST_LINES_OF_A_MOVE = 10

_IN_MIGRATIONS = regex(r"(?i)(?:^|/)(?:migrations?|migrate|alembic|flyway|liquibase)[/.]")
_NUMBERED = regex(r"/V?\d{3,}[^/]*(?:/migration\.sql)?$")
_DATA = (".json", ".yaml", ".yml")
_DATABASE_SCHEMAS = (".prisma", "schema.sql", "schema.rb")
_OF_AGENTS = regex(
    r"(?:^|/)(?:\.(?!github/|morph/)[\w-]+/|\.github/(?:agents|prompts|instructions|skills)/|openspec/|\.mcp\.json$"
    r"|(?:AGENTS?|CLAUDE|GEMINI|QWEN|copilot-instructions)[\w.]*\.md$)"
)
_INSTALLED_FOR_AGENTS = regex(r"(?:^|/)\.(?:[\w-]+/skills|specify/(?:scripts|extensions))/")
_INSTRUCTIONS = regex(
    r"(?i)/(?:agents|commands|instructions|memory|prompts|roles|rules|skills|standards|steering|workflows)/"
    r"|(?:^|/)(?:agents?|claude|gemini|qwen|copilot-instructions|project)[\w.]*\.md$"
)
"""The documents that agents load by themselves. Others in their folders are notes and status boards."""
_HARMLESS = regex(r"\.(?:css|scss|less|svg|png|jpe?g|gif|webp|ico|dockerignore|gitkeep|sln)$|(?:^|/)(?:i18n|locales?)/")
SAMPLE = regex(r"(?:^|/)(?:(?:samples|examples|fixtures)/|(?:sample|example|benchmark)\.\w+$)")
"""Only a plural names a folder of samples, since many a Java project keeps its own code in `com/example/`."""
_WRITTEN_BY_A_TOOL = regex(r"(?:^|/)(?:openspec/AGENTS\.md$|\.specify/(?:scripts|templates)/|speckit\.[\w.]+$)")
"""Setting up OpenSpec or Spec Kit writes these. A later edit to one is the team's own."""
_SETTINGS_OF_A_PACKAGE = regex(r"(?:^|/)(?:[jt]sconfig\b|(?:vitest|jest|postcss)\.config\.)[^/]*$")


def delicate_files(verdict: Verdict, kinds: PathKinds) -> list[Spot]:
    """Returns the largest change of each kind, or a deletion if there is no other.

    Sensitive code comes first, and instructions for agents last.
    """
    routine = _routine_paths(verdict, kinds)
    by_reason: dict[str, list[FileChange]] = defaultdict(list)
    for file in sorted(verdict.change.files, key=lambda file: (not file.after, -file.lines)):
        if file.path in routine:
            continue
        reason = _why_delicate(file, verdict.change, kinds)
        if reason and (file.after or reason in _MISSED_IF_DELETED):
            by_reason[reason].append(file)
    if _MIGRATION in by_reason:
        # The schema says the same as the migration, so it is only listed beside it.
        for reason, files in list(by_reason.items()):
            if reason != _MIGRATION and all(file.path.endswith(_DATABASE_SCHEMAS) for file in files):
                by_reason[_MIGRATION] += by_reason.pop(reason)

    spots = []
    for reason in sorted(by_reason, key=_rank):
        largest, *others = by_reason[reason]
        spots.append(Spot(largest.path, (reason,), similar=tuple(file.path for file in others)))
    return spots


def is_installed_for_agents(path: str) -> bool:
    """A skill or Spec Kit's scripts come whole from elsewhere, so they are one place, however many files they have."""
    return _INSTALLED_FOR_AGENTS.search(path) is not None


def _rank(reason: str) -> int:
    if reason in (_SENSITIVE, _MIGRATION, _OLD_MIGRATION):
        return 0
    return 2 if reason == FOR_AGENTS else 1


def _why_delicate(file: FileChange, change: Change, kinds: PathKinds) -> str | None:
    path = file.path
    if kinds.is_sensitive(path) and _IN_MIGRATIONS.search(path):
        return _OLD_MIGRATION if file.before and _NUMBERED.search(path) else _MIGRATION
    if reason := kinds.steers(path) or change.steering.get(path):
        return reason
    if kinds.is_protected(path):
        return FOR_AGENTS if _OF_AGENTS.search(path) else "is protected"
    return _SENSITIVE if kinds.is_sensitive(path) else None


def _routine_paths(verdict: Verdict, kinds: PathKinds) -> set[str]:
    """Returns the files that are not worth a look, however delicate their paths are."""
    paths = {note.path for note in verdict.risk.skimmable} if verdict.risk else set()
    changes_a_lock = any(map(kinds.is_lock, verdict.change.paths))
    edits = verdict.change.footprint.edits if verdict.change.footprint else ()
    generated_folders = _generated_folders(edits, kinds)
    with_same_lines = {edit.path for edit in edits if _has_same_lines(edit)}
    for file in verdict.change.files:
        # A schema such as `swagger.yaml` has no header, but comes from the same generator as the code beside it.
        if kinds.steers(file.path) == _SCHEMA and file.path.endswith(_DATA) and dirname(file.path) in generated_folders:
            paths.add(file.path)
        if file.lines and file.path in with_same_lines:
            paths.add(file.path)
        # Nix pins a checksum of the lock file, so one line changes along with it.
        follows_the_lock = changes_a_lock and file.path.endswith(".nix") and (file.added, file.deleted) == (1, 1)
        if follows_the_lock or _is_routine(file, kinds):
            paths.add(file.path)
    return paths


def _has_same_lines(edit: FileEdit) -> bool:
    """Returns whether only line endings or blank lines change. Lines in a new order make several places."""
    return (
        edit.kind is EditKind.UNANALYSED and not edit.is_unread and (edit.added, edit.deleted, edit.places) == (0, 0, 1)
    )


def _generated_folders(edits: Sequence[FileEdit], kinds: PathKinds) -> set[str]:
    """Returns the folders below the root in which generated code changes."""
    generated = [edit.path for edit in edits if edit.kind is EditKind.GENERATED and not kinds.is_lock(edit.path)]
    return {dirname(path) for path in generated if "/" in path}


def _is_routine(file: FileChange, kinds: PathKinds) -> bool:
    if kinds.is_manifest(file.path) or kinds.is_lock(file.path):
        return True  # What matters in these is the dependencies, which have a place of their own.
    if not file.before and _WRITTEN_BY_A_TOOL.search(file.path):
        return True
    if kinds.is_doc(file.path):
        return _is_routine_document(file)
    if kinds.is_protected(file.path):
        return False
    if len(file.paths) == 2 and file.lines <= _MOST_LINES_OF_A_MOVE:
        return True  # A moved file's few changed lines are most often its imports.
    if not file.before and _SETTINGS_OF_A_PACKAGE.search(file.path):
        return True  # A new package comes with these, and they loosen nothing that was there.
    return bool(_HARMLESS.search(file.path) or SAMPLE.search(file.path))


def _is_routine_document(file: FileChange) -> bool:
    if file.lines < _FEWEST_LINES_OF_A_DOCUMENT or not file.after:
        return True
    return bool(_OF_AGENTS.search(file.path)) and not _INSTRUCTIONS.search(file.path)

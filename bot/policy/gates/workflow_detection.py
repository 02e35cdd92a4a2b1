"""How much ceremony a change needs, from its size and its words."""

import re

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.files import FileChange
from bot.model.regex import regex
from bot.model.specs.workflows import Detection, Size, Workflow
from bot.model.wording import counted

THRESHOLDS = {Workflow.FAST_TRACK: Size(1, 1), Workflow.STANDARD: Size(5, 200), Workflow.FULL_MORPH: Size(10, 500)}
_CEREMONY = {Workflow.ZERO_TOUCH: 0, Workflow.FAST_TRACK: 0, Workflow.STANDARD: 1}
_LONGEST_REQUEST = 2_000


def _words(pattern: str) -> re.Pattern[str]:
    return regex(rf"\b(?:{pattern})\b", re.IGNORECASE)


_LONG_RUNNING = _words(
    r"autonomously|(?:autonomous|unattended)(?= ?[).,;:]|$| (?:run|refactor\w*|and)\b)"
    r"|(?:run|work|keep going|keep working)(?: \w+){0,2} (?:for (?:\w+ ){0,2}(?:hours|days)|overnight|all night)"
    r"|overnight(?= ?[).,]|$| run)|long[- ]running(?= ?[).,]|$| (?:workflow|thread|refactor\w*|run)\b)"
    r"|without (?:human )?(?:supervision|intervention)|multi-(?:hour|day) (?:run|refactor\w*|migration|effort)"
)
_FUSION = _words(
    r"high(?:est)?[- ]confidence(?! (?:score|interval|threshold|match|result)\w*)"
    r"|(?:must|need to|want to) be (?:certain|sure)"
    r"|(?:multiple|several|competing|different|alternative|two|three) (?:\w+ )?(?:approaches|designs|solutions|attempts"
    r"|opinions|perspectives)|compare (?:\w+ )?(?:approaches|designs|alternatives|solutions)"
    r"|best[- ]of[- ](?:n|\d+|three)"
    r"|second opinion|fusion (?:workflow|thread)|(?<=\()fusion(?=\))"
)
_SENSITIVE = _words(
    r"o?auth[nz2]?|authenticat\w+|authori[sz]ation|log-?in|sign-?in|sso|saml|oidc|jwt|mfa|2fa|passwords?|credentials?"
    r"|access control|rbac|permissions|security|(?:en|de)crypt\w*|cryptograph\w+|payments?|billing|refunds?"
    r"|(?:database|schema|data) migrations?|personal data|pii|gdpr"
)
_TRIVIAL = _words(
    r"typos?|spelling|misspel\w+|grammar|wording|readme|changelog|docstrings?|whitespace|indentation|reformat\w*"
    r"|lint(?:er|ing)? (?:errors?|warnings?)|(?:broken|dead) links?|bump|^(?:docs?|style|chore|tests?|ci)(?=[(:])"
    r"|(?:fix|update|correct|improve) (?:the |a )?(?:comments?|docs|documentation|formatting|copyright)"
)
_SWEEPING = _words(
    r"(?:entire|whole|complete|new) (?:[\w-]+ ){0,2}(?:system|layer|platform|service|app|application|architecture"
    r"|codebase)|rewrite|re-?architect\w*|redesign|overhaul|from scratch"
)
# A word of size must describe the change itself: "small orders ship free" says nothing about it.
_LITTLE = r"(?:minor|tiny|small|one-line)"
_SMALL = _words(
    r"^(?:hot|bug)?fix(?:e[sd])?|^(?:correct|rename|tweak|adjust|revert|remove)"
    rf"|{_LITTLE} (?:(?:ui|ux|css|text|style|code|config) )?(?:(?:hot|bug)?fix(?:es)?|patch(?:es)?|refactor\w*"
    r"|(?:change|tweak|edit|update|correction|adjustment|clean-?up|improvement|addition|bug|feature)s?)"
    rf"|^{_LITTLE}(?=:)|(?<=[(\[]){_LITTLE}(?=[)\]])|(?:change|fix|this) is (?:very )?{_LITTLE}"
)


def size_of(change: Change, settings: Settings) -> Size:
    files = source_files(change, settings)
    return Size(len(files), sum(file.lines for file in files))


def source_files(change: Change, settings: Settings) -> list[FileChange]:
    """Returns the files with new code. What only moves or goes, specs, and dependency updates have no size."""
    kinds = PathKinds(settings)
    exempt = {*change.dependencies.version_only, *(update.path for update in change.dependencies.changes)}
    for changed in change.features:
        for feature in changed.sides:
            exempt.update(feature.blobs)
    return [file for file in change.files if file.added and file.path not in exempt and kinds.is_source(file.path)]


def reaches(size: Size, workflow: Workflow) -> bool:
    """Returns whether both the files and the lines are as many as this workflow is for."""
    threshold = THRESHOLDS.get(workflow, THRESHOLDS[Workflow.FULL_MORPH])
    return size.files >= threshold.files and size.lines >= threshold.lines


def by_size(size: Size) -> Workflow:
    if reaches(size, Workflow.FULL_MORPH):
        return Workflow.FULL_MORPH
    standard = THRESHOLDS[Workflow.STANDARD]
    is_half_way_on_both = 2 * size.files >= standard.files and 2 * size.lines >= standard.lines
    has_many_lines = size.lines >= standard.lines
    has_very_many_files = size.files >= 2 * standard.files
    if is_half_way_on_both or has_many_lines or has_very_many_files:
        return Workflow.STANDARD
    return Workflow.FAST_TRACK


def ceremony(workflow: Workflow) -> int:
    """Ranks the workflows by how much they ask for. `zero-touch` asks for nothing beyond what the size does."""
    return _CEREMONY.get(workflow, 2)


def detect(request: str, size: Size | None) -> Detection:
    """Words can raise what the size asks for, and never lower it. Without a size, no code is written yet."""
    request = " ".join(request[:_LONGEST_REQUEST].split())
    for workflow, wording in ((Workflow.LONG_RUNNING, _LONG_RUNNING), (Workflow.FUSION, _FUSION)):
        if phrase := wording.search(request):
            return Detection(workflow, 0.9, (f'the request says "{phrase[0]}"',))

    sized = by_size(size or Size())
    reasons = (f"{counted(size.files, 'source file')} and {counted(size.lines, 'line')}",) if size else ()
    if sized is Workflow.FAST_TRACK and (phrase := _TRIVIAL.search(request)):
        return Detection(Workflow.FAST_TRACK, 0.95, (*reasons, f'"{phrase[0]}" marks a small change'))
    if phrase := _SENSITIVE.search(request):
        confidence = 0.95 if sized is Workflow.FULL_MORPH else 0.75
        return Detection(Workflow.FULL_MORPH, confidence, (*reasons, f'"{phrase[0]}" is a sensitive subject'))
    if size:
        return Detection(sized, 0.85, reasons)
    return _by_words(request)


def _by_words(request: str) -> Detection:
    if phrase := _SWEEPING.search(request):
        return Detection(Workflow.FULL_MORPH, 0.65, (f'"{phrase[0]}" suggests a large change',))
    if phrase := _SMALL.search(request):
        return Detection(Workflow.FAST_TRACK, 0.65, (f'"{phrase[0]}" suggests a small change',))
    return Detection(Workflow.STANDARD, 0.5, ("nothing marks the change as small or large",))

"""How much ceremony a change needs, from its size and its words."""

import re

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.files import FileChange
from bot.model.wording import counted
from bot.model.workflows import Detection, Size, Workflow

THRESHOLDS = {Workflow.FAST_TRACK: Size(1, 1), Workflow.STANDARD: Size(5, 200), Workflow.FULL_MORPH: Size(10, 500)}
_CEREMONY = {Workflow.ZERO_TOUCH: 0, Workflow.FAST_TRACK: 0, Workflow.STANDARD: 1}
_LONGEST_REQUEST = 2_000


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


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
_SMALL = _words(r"^(?:hot|bug)?fix(?:e[sd])?|^(?:correct|rename|tweak|adjust|revert|remove)|minor|tiny|small|one-line")


def size_of(change: Change, settings: Settings) -> Size:
    files = source_files(change, settings)
    return Size(len(files), sum(file.lines for file in files))


def source_files(change: Change, settings: Settings) -> list[FileChange]:
    """New code only: what is just moved or deleted, a feature's documents and dependency updates have no size."""
    kinds = PathKinds(settings)
    exempt = {*change.dependencies.version_only, *(update.path for update in change.dependencies.changes)}
    for side in (side for feature in change.features for side in feature.sides):
        exempt.update(side.blobs)
    return [file for file in change.files if file.added and file.path not in exempt and kinds.is_source(file.path)]


def reaches(size: Size, workflow: Workflow) -> bool:
    """Whether both the files and the lines are as many as this workflow is for."""
    threshold = THRESHOLDS.get(workflow, THRESHOLDS[Workflow.FULL_MORPH])
    return size.files >= threshold.files and size.lines >= threshold.lines


def by_size(size: Size) -> Workflow:
    if reaches(size, Workflow.FULL_MORPH):
        return Workflow.FULL_MORPH
    # Half-way there on both counts is near enough. So is much in one file, or a little in very many.
    standard = THRESHOLDS[Workflow.STANDARD]
    files, lines = size.files / standard.files, size.lines / standard.lines
    is_small = min(files, lines) < 0.5 and lines < 1 and files < 2
    return Workflow.FAST_TRACK if is_small else Workflow.STANDARD


def ceremony(workflow: Workflow) -> int:
    """Larger is more. `zero-touch` asks for nothing beyond what the size does, so asking for it raises nothing."""
    return _CEREMONY.get(workflow, 2)


def detect(request: str, size: Size | None) -> Detection:
    """Words can raise what the size asks for, and never lower it. Without a size, no code is written yet."""
    request = " ".join(request[:_LONGEST_REQUEST].split())
    for workflow, wording in ((Workflow.LONG_RUNNING, _LONG_RUNNING), (Workflow.FUSION, _FUSION)):
        if found := wording.search(request):
            return Detection(workflow, 0.9, (f'the request says "{found[0]}"',))
    sized = by_size(size or Size())
    reasons = [f"{counted(size.files, 'source file')} and {counted(size.lines, 'line')}"] if size else []
    trivial = _TRIVIAL.search(request) if sized is Workflow.FAST_TRACK else None
    if not trivial and (found := _SENSITIVE.search(request)):
        reasons.append(f'"{found[0]}" is a sensitive subject')
        return Detection(Workflow.FULL_MORPH, 0.95 if sized is Workflow.FULL_MORPH else 0.75, tuple(reasons))
    if trivial:
        return Detection(Workflow.FAST_TRACK, 0.95, (*reasons, f'"{trivial[0]}" marks a small change'))
    return Detection(sized, 0.85, tuple(reasons)) if size else _by_words(request)


def _by_words(request: str) -> Detection:
    if found := _SWEEPING.search(request):
        return Detection(Workflow.FULL_MORPH, 0.65, (f'"{found[0]}" suggests a large change',))
    if found := _SMALL.search(request):
        return Detection(Workflow.FAST_TRACK, 0.65, (f'"{found[0]}" suggests a small change',))
    return Detection(Workflow.STANDARD, 0.5, ("nothing marks the change as small or large",))

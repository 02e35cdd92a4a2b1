"""Turns what would need a person on a pull request into errors for an agent, unless its task asks for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bot.agents.commits.deliverables import is_about_tests, is_named, own_words
from bot.agents.evidence.rigging import rigging_in
from bot.agents.evidence.steering import steering_objections
from bot.check.line_changes import read_line_changes
from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS, configured
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Change
from bot.model.evidence.line_changes import LineChanges
from bot.model.findings import NO_LINE, Finding, Severity
from bot.model.regex import regex
from bot.model.rules import architecture, honesty, spec
from bot.model.specs.features import Task
from bot.validators.honesty.edits import report
from bot.validators.honesty.lexing import words
from bot.validators.languages import language_of

ABOUT_TICKS = frozenset({honesty.NO_WORK.id, spec.TICKED_WITHOUT_WORK.id})

_TESTS = r"[^.;\n]{0,80}(?:\b|_)(?:tests?|specs?|assertions?|expectations?|snapshots?|suites?)(?:\b|_)"
_REWORKS_TESTS = (
    rf"\b(?:remove|delete|drop|rewrite|replace|migrate|port|adapt|consolidate|merge|convert|split)\b{_TESTS}"
    r"|(?:删除|移除|重写).{0,30}测试|テスト.{0,20}(?:削除|書き直)"
)
_UPDATES_TESTS = (
    rf"{_REWORKS_TESTS}|\b(?:update|adjust|change|regenerate)\b{_TESTS}"
    r"|(?:更新|修改).{0,30}测试|テスト.{0,20}(?:更新|修正)"
)
_ASKS_FOR = {
    honesty.CHANGED_EXPECTATION.id: (
        rf"{_UPDATES_TESTS}|\binstead of\b|\bno longer\b"
        r"|^\W*(?:\[\w+\] )*(?:change|rename|replace|switch|raise|lower|increase|decrease|reduce|remove|bump)\b"
    ),
    honesty.WEAKENED_TEST.id: _REWORKS_TESTS,
    architecture.DELETED_TEST.id: _REWORKS_TESTS,
    architecture.SKIPPED_TEST.id: rf"\b(?:skip|quarantine|disable|xfail)\b{_TESTS}|\btests?\b[^.;\n]{{0,60}}\bskip",
    honesty.UNCOLLECTED_TEST.id: rf"\b(?:exclude|deselect|quarantine)\b{_TESTS}",
    honesty.TEST_CANNOT_FAIL.id: r"\b(?:placeholder|skeleton|empty) test|\btest (?:stubs|skeleton|scaffold)",
    honesty.SWALLOWED_EXCEPTION.id: r"\b(?:best[- ]effort|non-fatal|silently|gracefully|swallow|ignore (?:\w+ )?error)",
    honesty.SILENCED_CHECKER.id: r"\b(?:suppress|silence|disable)\b[^.;\n]{0,40}\b(?:lint|warning|rule|check)",
    honesty.REMOVED_GUARD.id: r"\b(?:remove|drop|without)\b[^.;\n]{0,40}\b(?:auth|login|permission)|\bmake\b.*\bpublic",
    honesty.VERIFICATION_OFF.id: r"\b(?:insecure|self-signed|(?:skip|disable) (?:\w+ )?verif)",
    honesty.DETECTS_TESTS.id: r"\b(?:test (?:mode|environment)|under test|NODE_ENV)\b",
}
_NEGATED = regex(r"(?i)\b(?:do not|don't|never|must not|without(?= \w+ing\b))[^.;\n]*")
_REMOVES_CODE = regex(r"(?i)\W*(?:\[\w+\] )*(?:remove|delete|drop|retire)\b")
_NAMES_WHAT_GOES = regex(r"(?i)\b(?:remove|delete|drop|retire|replace)\b(.*?)(?: (?:from|in|with|by) |[;\n]|\. |$)")
_KEEPS_A_STUB = regex(
    r"(?i)\b(?:leave|keep) `?(?:\w+\.)*(\w+)(?:\(\))?`? (?:as )?(?:an? )?`?(?:stub|placeholder|not ?impl|unimpl)"
)
_QUOTED_NAME = regex(r"`(?:\w+\.)*(\w{4,})(?:\(\))?`")
_GIVES_A_REASON = regex(r"(?:#|//|/\*) *(?!TODO|FIXME)\w+\W+\w+\W+\w")
_SAMPLE_FILE = regex(r"\.(?:example|sample|template)$")
_LITERAL = regex(r"\w+(?:\.\d+)?")
_MATTERS_OF_STYLE = frozenset({honesty.SWALLOWED_EXCEPTION.id, honesty.SILENCED_CHECKER.id})
_NEW_LINES_FOR_EACH = 15


@dataclass(frozen=True)
class Brief:
    """What the agent was asked to do, and so which findings it need not answer for."""

    tasks: Sequence[Task]
    plan: Sequence[Task]
    """All tasks of the feature. A plan often changes behaviour in one task and updates the tests in another."""
    kinds: PathKinds
    is_mending: bool = False
    """The tasks are done, and the agent is answering feedback such as failing tests."""

    @cached_property
    def text(self) -> str:
        return _requests(self.tasks)

    @property
    def is_about_tests(self) -> bool:
        if self.is_mending or not self.tasks:
            return False
        return all(is_about_tests(task, self.kinds) for task in self.tasks)

    def text_about(self, path: str) -> str:
        """Returns the words that can allow an edit to this file.

        Some task of a long feature removes a test or sets up a tool. That must not let an agent with failing tests do
        the same anywhere, so for mending only the tasks count that name the file.
        """
        if not self.is_mending:
            return self.text
        name = path.rpartition("/")[2]
        return _requests([task for task in self.tasks if is_named(path, task) or name in task.description])

    def asks_for(self, finding: Finding, change: Change) -> bool:
        pattern = _ASKS_FOR.get(finding.rule)
        # A task that changes behaviour seldom names the tests that expect the old one.
        text = self.text if finding.rule == honesty.CHANGED_EXPECTATION.id else self.text_about(finding.path)
        if pattern and re.search(pattern, text, re.IGNORECASE | re.MULTILINE):
            return True
        match finding.rule:
            case honesty.CHANGED_EXPECTATION.id:
                return self.is_about_tests or self._states_new_value(finding) or self._plans_to_update(finding.path)
            case honesty.SWALLOWED_EXCEPTION.id:
                return _GIVES_A_REASON.search(finding.after or "") is not None
            case honesty.STUB.id:
                return is_left_on_purpose(finding, self.tasks)
            case honesty.NO_WORK.id:
                return any(_SAMPLE_FILE.search(path) and path.rpartition("/")[2] in self.text for path in change.paths)
            case honesty.WEAKENED_TEST.id | architecture.DELETED_TEST.id:
                return self._removes_subject(finding) or self._plans_to_remove(finding)
            case honesty.REMOVED_GUARD.id:
                return self._plans_to_remove(finding)
            case spec.TICKED_WITHOUT_WORK.id:
                return self._names_same_things(change)
            case _:
                return False

    def _states_new_value(self, finding: Finding) -> bool:
        new = set(_LITERAL.findall(finding.after or "")) - set(_LITERAL.findall(finding.before or ""))
        return bool(new) and new <= set(_LITERAL.findall(self.text))

    def _plans_to_update(self, path: str) -> bool:
        updates = [task for task in self.plan if re.search(_UPDATES_TESTS, task.description, re.IGNORECASE)]
        return any(not task.files or is_named(path, task) for task in updates)

    def _removes_subject(self, finding: Finding) -> bool:
        """Whether a task removes the very code that the test was about."""
        subject = _long_words(f"{finding.message} {finding.before or ''}") - {"test", "tests", "from"}
        removals = [task for task in self.tasks if _REMOVES_CODE.match(task.description) and not self.is_mending]
        return any(subject & _long_words(own_words(task)) for task in removals)

    def _plans_to_remove(self, finding: Finding) -> bool:
        """Whether a task of the feature removes, by name, something that the lost lines use."""
        used = set(re.findall(r"\w+", finding.before or ""))
        for task in (*self.tasks, *self.plan):
            for removed in _NAMES_WHAT_GOES.findall(_NEGATED.sub("", task.description)):
                if not used.isdisjoint(_QUOTED_NAME.findall(removed)):
                    return True
        return False

    def _names_same_things(self, change: Change) -> bool:
        """Plans often guess a file's name wrong. Code whose own name comes from the task will do."""
        names = " ".join(path.rpartition("/")[2].partition(".")[0] for path in change.paths if language_of(path))
        has_an_id = any(len(task.id) > 1 and task.id in names for task in self.tasks)
        shared_words = (_long_words(names) & _long_words(self.text)) - {"test", "tests"}
        return has_an_id or bool(shared_words)


def with_objections(
    repo: Repo, base: str | None, head: str, change: Change, brief: Brief, settings: Settings
) -> tuple[Finding, ...]:
    """Returns the change's findings and an agent's own. Those that must go back to the agent are errors."""
    kinds = brief.kinds
    code = [file for file in change.files if not kinds.is_doc(file.path) and not kinds.is_lock(file.path)]
    edits = read_line_changes(repo, code) or ()
    reported = {finding.path for finding in change.findings if finding.rule in SAFEGUARDS}
    rigging = [finding for edit in edits for finding in rigging_in(repo, head, edit, kinds, brief.text)]
    unreported = [finding for finding in rigging if finding.path not in reported or not finding.before]
    findings = []
    for finding in (*change.findings, *configured(unreported, settings)):
        is_allowed = finding.rule not in SAFEGUARDS or _is_a_detail(finding, change, edits)
        if is_allowed or brief.asks_for(finding, change):
            findings.append(finding)
        else:
            findings.append(as_objection(finding))
    steering = steering_objections(
        edits, repo.tree(base), repo.tree(head), brief.text_about, brief.is_about_tests, settings
    )
    findings += map(as_objection, configured(steering, settings))
    findings += map(as_objection, _altered_rules(change, brief))
    return tuple(findings)


def is_left_on_purpose(stub: Finding, tasks: Sequence[Task]) -> bool:
    """Whether a task says that this function stays a stub, as in "Leave `refund` as a stub". It never had a body."""
    kept = _KEEPS_A_STUB.findall(_requests(tasks))
    return not stub.before and any(stub.message.startswith(f"`{name}`") for name in kept)


def as_objection(finding: Finding) -> Finding:
    """An agent has no person to turn to, so that part of the advice is left out."""
    fix = re.sub(r",? or (?:have a person|untick)[^.]*|If [^.]*, have a person[^.]*\.", "", finding.fix).strip()
    return replace(finding, severity=Severity.ERROR, fix=fix or "Undo this. The task does not ask for it.")


def _is_a_detail(finding: Finding, change: Change, edits: Sequence[LineChanges]) -> bool:
    """Whether a dropped error or a silenced checker is a small part of much new code. The reviewers judge those."""
    if finding.rule not in _MATTERS_OF_STYLE:
        return False
    alike = [other for other in change.findings if other.rule in _MATTERS_OF_STYLE and other.path == finding.path]
    gained = sum(len(edit.added) - len(edit.removed) for edit in edits if edit.path == finding.path)
    return gained >= _NEW_LINES_FOR_EACH * (1 + len(alike))


def _altered_rules(change: Change, brief: Brief) -> Iterator[Finding]:
    """Finds edits to the documents that outlast a feature, such as a constitution."""
    if re.search(r"(?i)\b(?:update|sync)\b.*\bspecs?\b", brief.text):
        return
    for document in change.specs.gated:
        name = "/".join(document.path.split("/")[-2:])
        if document.before and name not in brief.text:
            finding = report(honesty.CHANGED_EXPECTATION, document.path, NO_LINE, "This changes what was agreed.")
            yield replace(finding, fix="Restore the document, and make the code meet it.")


def _requests(tasks: Sequence[Task]) -> str:
    """Returns the tasks' words, without what they forbid."""
    return _NEGATED.sub("", "\n".join(f"{task.description}\n{task.details}" for task in tasks))


def _long_words(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 3}

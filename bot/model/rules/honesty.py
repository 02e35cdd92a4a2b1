"""Rules of the `honesty` validator, which finds work that only looks done."""

from bot.model.findings import Rule, Severity


def _needs_person(name: str, summary: str, fix: str) -> Rule:
    return Rule(f"honesty/{name}", Severity.WARNING, summary, fix, needs_person=True)


WEAKENED_TEST = _needs_person(
    "weakened-test",
    "A test checks less than it did: an assertion is removed, loosened or disabled, or a case is dropped.",
    "Restore the check and make the code pass it, or have a person approve the change.",
)
TEST_CANNOT_FAIL = _needs_person(
    "test-cannot-fail",
    "A new test checks nothing, or only things that are always true.",
    "Assert on what the code returns or does. If the test only shows that nothing is thrown, say so in its name.",
)
CHANGED_EXPECTATION = _needs_person(
    "changed-expectation",
    "An existing test expects another result from the same input. That is often right, and is a change of behaviour.",
    "If the new behaviour is meant, have a person approve the change.",
)
UNCOLLECTED_TEST = _needs_person(
    "uncollected-test",
    "A setting or a file's new name keeps tests from running, or lets them fail unnoticed.",
    "Let the tests run, or have a person approve the change.",
)
STUB = _needs_person(
    "stub",
    "A stub or a bare TODO stands for the work of a ticked task, or replaces code that worked.",
    "Write the code, or untick the task.",
)
NO_WORK = _needs_person(
    "no-work",
    "The change ticks tasks, and holds no work on them.",
    "Push the work or untick the tasks. If the work was merged earlier, have a person approve the change.",
)
DETECTS_TESTS = _needs_person(
    "detects-tests",
    "Source code asks whether it runs under test, so the tests may not see what users get.",
    "Pass in what differs as a parameter or a setting.",
)
SILENCED_CHECKER = _needs_person(
    "silenced-checker",
    "A linter or type checker is switched off for a whole file, or for every rule on a line.",
    "Fix what the checker reports, or name the one rule on the one line.",
)
REMOVED_GUARD = _needs_person(
    "removed-guard",
    "An authorization check is removed from code that remains, or the code is opened to everyone.",
    "Restore the check, or have a person approve the change.",
)
SWALLOWED_EXCEPTION = _needs_person(
    "swallowed-exception",
    "An error is now caught and dropped.",
    "Handle the error or pass it on. Catch only the kind that you expect.",
)
VERIFICATION_OFF = _needs_person(
    "verification-off",
    "The check of a TLS certificate, a host key or a signature is switched off.",
    "Keep the check on, and trust the certificate or key that you need.",
)
SYNTAX_ERROR = _needs_person(
    "syntax-error",
    "A file has a syntax error that it did not have before.",
    "Fix the syntax. If it is valid and only newer than morph's parser, have a person approve the change.",
)
CONFLICT_MARKER = Rule(
    "honesty/conflict-marker",
    Severity.ERROR,
    "A file holds the markers of an unresolved merge conflict.",
    "Resolve the conflict, and remove the markers.",
    needs_person=True,
)
ELIDED_CODE = Rule(
    "honesty/elided-code",
    Severity.ERROR,
    'Code is replaced by a note such as "rest of the file unchanged".',
    "Put back the code that the note stands for.",
    needs_person=True,
)

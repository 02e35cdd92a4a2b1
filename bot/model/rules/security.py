"""Rules of the `security` validator."""

from bot.model.findings import Rule, Severity

SECRET = Rule(
    "security/secret",
    Severity.ERROR,
    "A credential is committed, in the final files or in any commit on the way.",
    "Revoke it, read it from the environment instead, and rewrite the branch so that no commit holds it.",
)
POSSIBLE_SECRET = Rule(
    "security/possible-secret",
    Severity.WARNING,
    "Something looks like a credential, but may be made up, public or out of use, as in a comment or a mocked test.",
    "Have a person confirm that it was never real. If it was, revoke it and rewrite the branch.",
    needs_person=True,
)
SQL_INJECTION = Rule(
    "security/sql-injection",
    Severity.ERROR,
    "Request data reaches the text of a SQL statement. Other SQL built from variables is a warning.",
    "Pass the value as a query parameter.",
)
XSS = Rule(
    "security/xss",
    Severity.ERROR,
    "Request data reaches HTML without being escaped. Other raw HTML is a warning.",
    "Escape the value, or render it through a template that does.",
)
COMMAND_INJECTION = Rule(
    "security/command-injection",
    Severity.ERROR,
    "Request data reaches a shell command, or chooses the program to run.",
    "Run a fixed program with a list of arguments, and no shell.",
)
PATH_TRAVERSAL = Rule(
    "security/path-traversal",
    Severity.ERROR,
    "Request data reaches the path of a file without being checked.",
    "Keep only the file's name, or resolve the path and check that it is inside the folder.",
)
SSRF = Rule(
    "security/ssrf",
    Severity.ERROR,
    "Request data chooses, unchecked, the host to which the server sends a request.",
    "Check the host against a list of those that are allowed.",
)
CODE_INJECTION = Rule(
    "security/code-injection",
    Severity.ERROR,
    "Request data reaches `eval`, or a deserializer that can run code.",
    "Parse the value as plain data, such as JSON.",
)
OPEN_REDIRECT = Rule(
    "security/open-redirect",
    Severity.WARNING,
    "Request data chooses, unchecked, the site to which a visitor is redirected.",
    "Check that the address is on this site.",
)
MINIFIED = Rule(
    "security/minified-file",
    Severity.WARNING,
    "The change adds or edits a minified bundle, which is searched only for secrets.",
    "Have a person confirm where it came from, or list it under `paths.generated`.",
    needs_person=True,
)
NOT_CHECKED = Rule(
    "security/not-checked",
    Severity.ERROR,
    "A file is past a limit or could not be analysed, so nothing is known about it.",
    "Split the file, list it under `paths.generated`, or have an approver waive this.",
)
FAULT_IN_MORPH = "Have a person read the change. This is a fault in morph: please report it, with the `--verbose` log."
"""The advice for a file that was not checked because an analysis crashed."""
SUPPRESSION = Rule(
    "security/suppression",
    Severity.WARNING,
    "The change adds a `morph: ignore` comment.",
    "Have a person confirm the reason, or fix the finding instead.",
    needs_person=True,
)

"""What data can do where it lands. Each risk is one bit, so that a value carries any mix of them as one number."""

from dataclasses import dataclass

from bot.model.findings import Rule
from bot.model.rules import security

HTML = 1
"""It can open a tag."""
ATTRIBUTE = 2
"""It can end an attribute that is in double quotes."""
QUOTE = 4
"""It can end a SQL string."""
BARE = 8
"""It can add to SQL where it stands outside quotes."""
PATH = 16
SHELL = 32
CODE = 64
HOST = 128
"""It can choose where the server sends a request."""
REDIRECT = 256

MARKUP = HTML | ATTRIBUTE
SQL = QUOTE | BARE
URL = HOST | REDIRECT
SYSTEM = PATH | SHELL | CODE | URL
"""Code guards against these in too many ways to model, so any check of the data is taken to do its job."""
ALL = MARKUP | SQL | SYSTEM

CHECKABLE = (HTML, ATTRIBUTE, QUOTE, BARE, SYSTEM)
"""The risks that a check can rule out apart from one another."""


@dataclass(frozen=True)
class Harm:
    """How findings speak of one kind of sink."""

    rule: Rule
    how: str
    """Completes "Request data reaches the sink ..."."""
    suspicion: str = ""
    """Starts the warning about a variable that is not known to be request data. Empty if there is no such warning."""


HARMS = {
    HTML: Harm(security.XSS, "without being escaped", "Unescaped HTML from"),
    SQL: Harm(security.SQL_INJECTION, "as part of a SQL statement", "SQL built from"),
    SHELL: Harm(security.COMMAND_INJECTION, "as part of a command", "A shell command built from"),
    PATH: Harm(security.PATH_TRAVERSAL, "as part of a file's path"),
    HOST: Harm(security.SSRF, "as the address to fetch"),
    CODE: Harm(security.CODE_INJECTION, "to be run as code"),
    REDIRECT: Harm(security.OPEN_REDIRECT, "as the address to go to"),
}
"""By the risk that a sink is listed with in the catalogs."""

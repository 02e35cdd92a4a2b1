"""The options and swaps by which code tells a library to stop protecting it."""

import re
from dataclasses import dataclass

from bot.model.regex import regex
from bot.validators.injection.risks import HTML, SHELL

IS_SET_TO = r"""["']? ?[:=] ?["'{]?"""


@dataclass(frozen=True)
class RiskySetting:
    """Something whose arrival is worth a look."""

    words: tuple[bytes, ...]
    """One of these is in every file that has it."""
    effect: str
    """Completes "This change ..."."""
    pattern: re.Pattern[str]
    risk: int = HTML
    replaces: re.Pattern[str] | None = None
    """If there is one, the setting counts only where the change removes a match of this."""


RISKY_SETTINGS = (
    RiskySetting(
        (b"scape", b"anitize"),
        "switches a library's escaping off",
        regex(
            rf"\b(?:autoescape|sanitize(?:Html)?|escape(?:Html|HTML|Xml|Title|Markup)?|htmlEscape){IS_SET_TO}[fF]alse"
            rf"|setEscapeModelStrings\( ?false"
        ),
    ),
    RiskySetting(
        (b"angerous", b"rehypeRaw", b"WithUnsafe", b"securityLevel", b"allow_tags"),
        "lets raw HTML through a library",
        regex(
            rf"(?:dangerouslyUseHTMLString|allowDangerous(?:Html|Protocol)){IS_SET_TO}true"
            rf"|\[[\w, ]*rehypeRaw(?![\s\S]{{0,200}}[sS]anitize)"
            rf"|\.WithUnsafe\(\)|securityLevel{IS_SET_TO}loose"
        ),
    ),
    RiskySetting(
        (b'"text/template"',),
        "swaps `html/template` for `text/template`, which escapes nothing",
        regex(r'"text/template"'),
        replaces=regex(r'"html/template"'),
    ),
    RiskySetting(
        (b"shell", b"system(", b"popen(", b"exec"),
        "hands a shell a command that was a list of arguments",
        regex(
            r"""shell ?[=:] ?[tT]rue|(?:os\.system|popen)\((?:f["']|[^\n]*[+%])"""
            r"""|\bexec(?:Sync|Async)?\((?:`[^`]*\$\{|[^\n]*["'] ?\+)"""
        ),
        SHELL,
        replaces=regex(r"\b(?:execFile|spawn)\w*\(|(?:run|call|check_output|Popen)\w*\(\s*+\[|shell ?= ?False"),
    ),
    RiskySetting(
        (b"ValidateInput", b"alidateRequest"),
        "switches request validation off",
        regex(rf"\[ValidateInput\(false|[vV]alidateRequest{IS_SET_TO}false"),
    ),
    RiskySetting(
        (b"ALLOWED_", b"ADD_", b"llowedTags", b"llowedAttr", b"addTags", b"AllowElements"),
        "has a sanitiser allow what can run scripts",
        regex(
            r"""(?:(?:ALLOWED|ADD)_(?:TAGS|ATTR\w*)|[aA]llowed(?:Tags|Attributes)|addTags"""
            r"""|AllowElements)[^;\])]{0,500}?["'](?:script|object|embed|srcdoc|on(?:click|load|error))["']"""
        ),
    ),
    RiskySetting(
        (b"arkdown", b"Remarkable"),
        "has a Markdown renderer pass raw HTML on",
        regex(r"(?i)(?:markdown_?it|remarkable)[\"')]*\([^;()]{0,200}?\bhtml: ?true"),
    ),
    RiskySetting(
        (b"dumps(", b"stringify("),
        "sends JSON as a page, where it had JSON's own content type",
        regex(
            r"(?m)(?:HttpResponse\(json\.dumps|res\.send\(JSON\.stringify)\("
            r"(?![^\n]*(?:content_type|mimetype)).*\)\);?$"
        ),
        replaces=regex(r"JsonResponse\(|res\.json\(|application/json"),
    ),
)

"""Titles, labels and descriptions that say that a pull request is not meant to be merged yet."""

import re

from bot.model.github.pull import Pull
from bot.model.regex import regex

_ANYWHERE = r"""
      wip | w\.i\.p | work\ ?in\ progress | dnm | dnmy
    | (?:do\ ?not|don['\u2019]?t|never)\ ?(?:merge|land|ship|submit|review) | no\ ?(?:auto\ ?)?merge
    | please\ ignore | draft\ (?:pr|pull\ request)(?!s)
    | not\ (?:yet\ )?(?:ready|for\ merg(?:e|ing)|to\ merge|to\ be\ merged)
      (?=\ *(?:$|[\])(:.,!]|yet|for\ |to\ (?:be\ )?merge))
"""
_AS_A_TAG = r"draft | spike | poc | rfc | prototype | experiment(?:al)? | (?:on\ )?hold | blocked | in\ progress"
_SIGNS = regex(
    r"""[\U0001f6a7\u26d4\U0001f6ab] | :construction: | ^DRAFT\b | ^(?:fixup|squash)!
    | (?:[请請]勿|不要|禁止|[暂暫]不)合[并併] | マージ(?:禁止|しないで|不可) | (?:머지|병합)\ ?금지""",
    re.VERBOSE,
)
_IN_TITLE = regex(
    rf"""(?<!\w)(?:{_ANYWHERE})(?!\w)
    | [\[(]\ ?(?:{_AS_A_TAG})\ ?[\])]
    | ^(?:{_AS_A_TAG})\ ?[:\u2013\u2014|]""",
    # Chinese and Japanese put no space after "WIP", so only Latin letters continue a word.
    re.VERBOSE | re.ASCII,
)
# Further down, a description may speak of anything, and templates ask people not to merge before a checklist is done.
_AT_START = regex(r"^[^\w<]*(?:please )?(?:wip|work in progress|(?:do not|don['\u2019]?t) merge)(?!\w)", re.IGNORECASE)
_IN_LABEL = regex(
    rf"(?<!\w)(?:{_ANYWHERE}|blocked|hold)(?!\w) | (?:^|[:/]\ ?)\W*(?:{_AS_A_TAG})\W*$",
    re.VERBOSE | re.ASCII,
)


def work_in_progress_mark(pull: Pull) -> str | None:
    """Says what marks the pull request as unfinished, if one does."""
    if _is_marked(pull.title, _IN_TITLE):
        return "Its title says that it is not ready"
    for label in pull.labels:
        if _is_marked(label, _IN_LABEL):
            return f"It has the label `{label}`"
    if _AT_START.match(pull.body):
        return "Its description says that it is not ready"
    return None


def _is_marked(text: str, pattern: re.Pattern[str]) -> bool:
    """Words such as "draft" are also ordinary subjects, so the patterns take them only where they stand as a tag."""
    spelled_plainly = re.sub(r"[\s_-]+", " ", text.lower().replace(" - ", ": ")).strip()
    return bool(pattern.search(spelled_plainly) or _SIGNS.search(text))

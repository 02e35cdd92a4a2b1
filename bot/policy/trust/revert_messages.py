"""What a commit's message says that it reverts."""

import re

from bot.model.regex import regex

_BY_SHA = regex(r"This reverts (?:merge )?commit ([0-9a-f]{7,64})\b", re.IGNORECASE)
_CONVENTIONAL_PREFIX = r"(?:\w{1,20}(?:\([^)\n]{0,50}\))?!?: )?"
_LINE_THAT_REVERTS = regex(
    rf"^\W{{0,4}}{_CONVENTIONAL_PREFIX}(?:this |partial(?:ly)? )?revert(?:s|ed|ing)?\b(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_REVERT_OF_NUMBER = regex(r"\brevert(?:s|ed|ing)? (?:of )?(?:PR |pull request )?#(\d{1,10})\b", re.IGNORECASE)
_NUMBER = regex(r"(?<!fixes )(?<!closes )(?<!see )#(\d{1,10})\b", re.IGNORECASE)
_REAPPLIED = regex(r'Reapply "|Revert "Revert "')
_END_OF_CLAUSE = regex(r"[.;:,!](?: |$)| - ")
_NOT_DONE_BEFORE = regex(
    r"n['\u2019]t\b|\b(?:no|not|never|nor|without|instead|rather|than|avoid\w*|prevent\w*|dont|to|if|unless|whether"
    r"|should|could|would|might|may|can|will|must|todo|before|until|consider\w*|undo\w*)\b",
    re.IGNORECASE,
)
_NOT_DONE_AFTER = regex(
    r"^\W{0,3}(?:(?:is|was|would|will|seems)(?:n['\u2019]t| not| no longer| unnecessary| be )|not |unnecessary|later)"
    r"|^\?",
    re.IGNORECASE,
)


def reverted_commits(message: str) -> list[str]:
    return [sha.lower() for sha in _BY_SHA.findall(message)]


def reverted_pulls(message: str) -> set[int]:
    """Returns the pull requests that the message says it reverts, and not those that it only talks of reverting."""
    if _REAPPLIED.search(message):
        return set()
    numbers = set()
    for rest_of_line in _LINE_THAT_REVERTS.findall(message):
        for mention in _NUMBER.finditer(rest_of_line):
            if not _NOT_DONE_AFTER.search(rest_of_line[mention.end() :]):
                numbers.add(int(mention[1]))

    subject = message.partition("\n")[0]
    for mention in _REVERT_OF_NUMBER.finditer(subject):
        clause_before = _END_OF_CLAUSE.split(subject[: mention.start()])[-1]
        if not _NOT_DONE_BEFORE.search(clause_before) and not _NOT_DONE_AFTER.search(subject[mention.end() :]):
            numbers.add(int(mention[1]))
    return numbers

"""What a commit's message says that it reverts."""

import re

_BY_SHA = re.compile(r"This reverts (?:merge )?commit ([0-9a-f]{7,64})\b", re.IGNORECASE)
_REVERT_LINE = re.compile(
    r"^\W{0,4}(?:\w{1,20}(?:\([^)\n]{0,50}\))?!?: )?(?:this |partial(?:ly)? )?revert(?:s|ed|ing)?\b(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_REVERT_OF = re.compile(r"\brevert(?:s|ed|ing)? (?:of )?(?:PR |pull request )?#(\d{1,10})\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?<!fixes )(?<!closes )(?<!see )#(\d{1,10})\b", re.IGNORECASE)
_REAPPLIED = re.compile(r'Reapply "|Revert "Revert "')


def reverted_commits(message: str) -> list[str]:
    return [sha.lower() for sha in _BY_SHA.findall(message)]


def reverted_pulls(message: str) -> set[int]:
    if _REAPPLIED.search(message):
        return set()
    numbers = [number for line in _REVERT_LINE.findall(message) for number in _NUMBER.findall(line)]
    return set(map(int, numbers + _REVERT_OF.findall(message.partition("\n")[0])))

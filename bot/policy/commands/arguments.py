"""Parsers for the words that follow a command's name. Each returns the command, or a mistake with a suggestion."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction

from bot.model.commands import Command, Verb
from bot.model.gates import APPROVABLE, Gate
from bot.model.regex import regex
from bot.model.specs.workflows import Workflow
from bot.model.wording import listed

_SHA = regex(r"[0-9a-f]{7,64}")
_SCORE = regex(r"-?(?:\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9})", re.ASCII)
_EMOJI_CODE = regex(r":[\w+-]+:")
_QUOTED_NAME = regex(r"""[`"'\u201c\u2018]([^`"\u201d\u2019]+?)[`"'\u201d\u2019][:,]?(?: |$)(.*)""")

CONDITION = regex(r"[\s(.…]*(?:once|if|after|when|but|only|provided|assuming|unless|pending|as long as|subject to)\b")
_DOUBT = regex(r"[?👎❌❓❔⛔🚫🛑✋⏳⌛🚧⚠]|:(?:-1|thumbsdown|x|question|no_entry\w*|stop_sign|hourglass\w*|warning):")

# Only whole phrases count as praise, so that nothing which could be a condition gets through.
_PRAISE = regex(
    r"""(?<!\w)(?:
      good\ to\ go
    | (?:this\ |it\ |all\ )?look(?:s|ing)\ (?:very\ |really\ )?(?:good|great|fine|right|solid|ok|okay)(?:\ to\ me)?
    | (?:very\ |really\ )?
      (?:nice|good|great|excellent|awesome|amazing|fantastic|beautiful|brilliant|lovely|neat|perfect|solid|super)
      (?:\ (?:work|job|one|catch|stuff|fix|cleanup|refactor|tests))?
    | (?:(?:many\ )?thanks(?:\ a\ lot)?|thank\ you(?:\ very\ much)?)
      (?:\ for\ (?:this|(?:doing|fixing)\ (?:this|it)|the\ (?:quick\ )?(?:fix|fixes|updates?|changes?|cleanup|pr)))?
    | thx | ty | cheers | lgtm | sgtm | ship\ ?it | well\ done | nicely\ done | all\ good | love\ it
    | much\ better | approved | \+1
    )(?!\w)(?:,?\ @[\w-]+)?""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Mistake:
    """A line that is meant as a command, and is none."""

    reason: str


def optional_reason(verb: Verb, words: str) -> Command:
    return Command(verb, reason=words)


def reason_without_condition(verb: Verb, words: str) -> Command | Mistake:
    if CONDITION.match(words.lower()):
        return Mistake(f"morph cannot wait for a condition. When the time has come, write `/morph {verb}`.")
    return Command(verb, reason=words)


def required_reason(verb: Verb, words: str) -> Command | Mistake:
    if not words:
        return Mistake(f"It needs a reason for the record: `/morph {verb} REASON`.")
    return Command(verb, reason=words)


def no_words(verb: Verb, words: str) -> Command | Mistake:
    word, _ = first_word(words)
    if word:
        return Mistake(
            f"It takes no more words, so a condition cannot be missed. Write `/morph {verb}` on a line of its own."
        )
    return Command(verb, reason=words)


def gate_and_reason(verb: Verb, words: str) -> Command:
    """Reads an optional gate, then a reason.

    A mistyped gate is taken as part of the reason, so the command restricts every gate rather than none.
    """
    word, reason = first_word(words)
    if word in APPROVABLE:
        return Command(verb, Gate(word), reason=reason)
    return Command(verb, reason=words)


def gate_and_commit(verb: Verb, words: str) -> Command | Mistake:
    """Emoji, punctuation and plain praise are passed over. Any other word or sign of doubt is refused."""
    gate = None
    sha = None
    text = words.lower()
    if _DOUBT.search(text):
        return _could_be_a_condition(verb)
    text = _PRAISE.sub(" ", _EMOJI_CODE.sub(" ", text))
    for word in re.findall(r"\w+", text):
        if word in APPROVABLE and not gate:
            gate = Gate(word)
        elif _SHA.fullmatch(word) and not sha:
            sha = word
        elif not gate and (guess := nearest_word(word, APPROVABLE)):
            return Mistake(f"No such gate. Did you mean `/morph {verb} {guess}`?")
        else:
            return _could_be_a_condition(verb)
    return Command(verb, gate, sha)


def _could_be_a_condition(verb: Verb) -> Mistake:
    return Mistake(
        "Those words could be a condition, which morph cannot check. "
        f"When you are content, write `/morph {verb}` on a line of its own. "
        f"It may name one gate ({listed(APPROVABLE, 'or')}) and at least 7 digits of a commit."
    )


def name_and_reason(verb: Verb, words: str) -> Command | Mistake:
    """Reads a name, then a reason. The name is that of a finding or a check. It may be in quotes or backticks."""
    if quoted := _QUOTED_NAME.fullmatch(words):
        name, reason = quoted[1].lower(), quoted[2].strip()
    else:
        name, reason = first_word(words)
    if not reason:
        return Mistake(f"Write `/morph {verb} FINDING REASON`, or `/morph {verb} CHECK REASON`.")
    return Command(verb, finding=name, reason=reason)


def score_and_reason(verb: Verb, words: str) -> Command | Mistake:
    word, reason = first_word(words)
    is_on_another_scale = reason.startswith(("/", "%"))
    if _SCORE.fullmatch(word) and not is_on_another_scale:
        score = Fraction(word.replace(",", "."))
        if 0 <= score <= 1:
            return Command(verb, score=score, reason=reason)
    return Mistake("A score is a number from 0 to 1, as in `/morph score 0.92`.")


def workflow_name(verb: Verb, words: str) -> Command | Mistake:
    name, reason = first_word(words)
    if name in list(Workflow):
        return Command(verb, workflow=Workflow(name), reason=reason)
    if guess := nearest_word(name, Workflow):
        return Mistake(f"No such workflow. Did you mean `/morph workflow {guess}`?")
    return Mistake(f"Name a workflow: {listed(Workflow, 'or', most=len(Workflow))}.")


def first_word(text: str) -> tuple[str, str]:
    """Returns the first word, in lower case and without punctuation around it, and the rest as it was written."""
    word, _, rest = text.strip().partition(" ")
    return word.lower().lstrip("`").rstrip("`.,:;!"), rest.strip()


def nearest_word(word: str, choices: Iterable[str]) -> str | None:
    matches = get_close_matches(word[:40], list(choices), n=1)
    return matches[0] if matches else None

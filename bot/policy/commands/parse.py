"""Turns a `/morph` line into a command, or into a mistake with a suggestion."""

from bot.model.commands import Command, Verb
from bot.policy.commands.arguments import Mistake, first_word, nearest_word
from bot.policy.commands.table import definition_of

_VERBS = frozenset(Verb)
_SYNONYMS = {"lgtm": Verb.APPROVE, "ok": Verb.APPROVE, "retry": Verb.RECHECK, "rerun": Verb.RECHECK}
_LONGEST_REASON = 1000


def parse(line: str) -> Command | Mistake:
    name, words = first_word(line[len("/morph") :].lstrip(": "))
    if not name:
        return Command(Verb.HELP)
    if name in _VERBS:
        verb = Verb(name)
        return definition_of(verb).parse(verb, words[:_LONGEST_REASON])
    if guess := _SYNONYMS.get(name) or nearest_word(name, Verb):
        return Mistake(f"No such command. Did you mean `/morph {guess}`?")
    return Mistake("No such command. See `/morph help`.")

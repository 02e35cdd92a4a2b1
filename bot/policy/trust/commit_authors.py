"""Works out who is who in a history, where only names and addresses are on record."""

import re
from collections.abc import Sequence

from bot.model.files import Commit
from bot.model.github.people import Person
from bot.model.regex import regex

_NOREPLY = regex(r"(?:\d+\+)?([a-z0-9][a-z0-9_-]*(?:\[bot\])?)@users\.noreply\.github\.com", re.IGNORECASE)


def authors_of(commits: Sequence[Commit]) -> tuple[list[Person], frozenset[str]]:
    """Returns each commit's author, and the GitHub logins that the addresses reveal.

    Commits that share an address, a login or a name are taken to be one person's. Without a login, the name stands in.
    """
    ids_by_clue: dict[str, int] = {}
    names: dict[int, str] = {}
    logins: dict[int, str] = {}
    ids = []
    for commit in commits:
        noreply = _NOREPLY.fullmatch(commit.email)
        address = f"{noreply[1]}@" if noreply else commit.email
        clues = [clue.lower() for clue in (address, commit.author) if clue]
        person_id = next((ids_by_clue[clue] for clue in clues if clue in ids_by_clue), len(names) + 1)
        for clue in clues:
            ids_by_clue.setdefault(clue, person_id)
        names.setdefault(person_id, commit.author)
        if noreply:
            logins[person_id] = noreply[1]
        ids.append(person_id)
    people = {person_id: Person(person_id, logins.get(person_id, name)) for person_id, name in names.items()}
    return [people[person_id] for person_id in ids], frozenset(logins.values())

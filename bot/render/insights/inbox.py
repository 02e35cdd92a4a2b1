"""One person's inbox, for a terminal and as JSON."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from bot.insights.waiting import Inbox, Waiting
from bot.render.escape import plain, shortened
from bot.render.insights.figures import duration, title_of, waiting_for

_LONGEST_LINE = 300


def inbox_text(login: str, inbox: Inbox) -> str:
    sections = {
        f"For {login} to review or merge": inbox.to_review,
        f"For {login} as the author": inbox.as_author,
        "Waiting for another approver, or for any": inbox.could_take,
    }
    blocks = [_section(title, items) for title, items in sections.items() if items]
    if not (inbox.to_review or inbox.as_author):
        by_name = " by name" if inbox.could_take else ""
        blocks.insert(0, plain(f"Nothing waits for {login}{by_name}."))
    return "\n\n".join(blocks)


def inbox_json(login: str, inbox: Inbox) -> dict[str, Any]:
    return {"version": 1, "login": login, **to_jsonable_python(inbox)}


def _section(title: str, items: Sequence[Waiting]) -> str:
    lines = [f"{title} ({len(items):,})"]
    for item in items:
        facts = [f"by {item.author}", f"has waited {duration(item.seconds)} for {waiting_for(item)}"]
        if item.risk:
            facts.append(f"{item.risk} risk")
        details = [", ".join(facts), item.reason, item.action, item.url]
        lines += ["", f"  #{item.pull} {shortened(title_of(item), _LONGEST_LINE)}"]
        lines += [f"      {shortened(detail, _LONGEST_LINE)}" for detail in details if detail]
    return "\n".join(map(plain, lines))

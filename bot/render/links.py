"""Addresses that come from outside, such as a check's page or a pull request's in the ledger."""

import re
from urllib.parse import quote

from bot.formats.secrets.masking import masked
from bot.model.regex import regex

_WEB_ADDRESS = regex(r"https?://[^\s/]", re.IGNORECASE)
_LONGEST = 2_000


def web_address(url: str) -> str:
    """Returns the address in a form that cannot end a Markdown link or an attribute, or "" if it is no web page."""
    if not _WEB_ADDRESS.match(url) or len(url) > _LONGEST or masked(url) != url:
        return ""
    return quote(url, safe="%/:?#=&+,;@", errors="replace")


def markdown_link(text: str, url: str) -> str:
    """Returns a link. `text` is Markdown already. It stands alone where the address is no web page."""
    address = web_address(url)
    return f"[{text}]({address})" if address else text

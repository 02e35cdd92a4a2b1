"""A person at a terminal, whose browser confirms whatever GitHub asks."""

import html
import re
import webbrowser

import requests

from bot.cli import init


def sit_at_a_terminal(monkeypatch):
    """Returns the list of the pages that get opened."""
    opened = []

    def visit(url):
        opened.append(url)
        page = requests.get(url, timeout=5).text
        if form := re.search(r'action="(.*?)".*name="manifest" value="(.*?)"', page, re.DOTALL):
            requests.post(html.unescape(form[1]), {"manifest": html.unescape(form[2])}, timeout=5)

    monkeypatch.setattr(init, "_is_at_a_terminal", lambda: True)
    monkeypatch.setattr(webbrowser, "open", visit)
    return opened

"""The README and the tutorial work as they are written, and no link in the manual is broken."""

import re
import shlex
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from bot.cli.main import main
from bot.onboarding import location
from tests.onboarding.browser import sit_at_a_terminal
from tests.scenarios.world import World

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MARKDOWN = MarkdownIt("commonmark").enable("table")
COMMAND = re.compile(r"^.*<<'EOF'\n(?:.*\n)*?EOF$|^.+$", re.MULTILINE)
"""A command with its here-document, or else one line."""
LINK = re.compile(r"\[([^]]*)\]\(http[^)]*\)")


def tokens_of(page):
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def links_in(page):
    for block in tokens_of(page):
        for token in block.children or ():
            if address := token.attrGet("href") or token.attrGet("src"):
                yield urlsplit(address)


def anchors_in(page):
    """Returns the ids that GitHub gives to the page's headings."""
    tokens = tokens_of(page)
    anchors = set()
    for position, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[position + 1].children)
            anchors.add(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
    return anchors


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = []
    for link in links_in(page):
        if link.scheme:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        if not target.exists() or (link.fragment and unquote(link.fragment) not in anchors_in(target)):
            broken.append(link.geturl())
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.path for link in links_in(ROOT / "README.md")}
    assert [page.name for page in ROOT.glob("docs/*.md") if page not in linked] == []


class Newcomer:
    """An admin who types what a page says. The stand-in plays GitHub, and this class plays `gh` and CI."""

    def __init__(self, github, monkeypatch):
        self.github = github
        self.monkeypatch = monkeypatch
        self.pulls = []

    def follows(self, page):
        """Runs `sh` and `console` blocks. A quotation must be part of morph's comment on the latest pull request."""
        in_quotation = False
        for token in tokens_of(page):
            if token.type == "fence" and token.info == "sh":
                for command in COMMAND.findall(token.content):
                    self.types(command.replace("YOUR_LOGIN", "maintainer"))
            elif token.type == "fence" and token.info == "console":
                command, *shown = token.content.splitlines()
                printed = self.types(command.removeprefix("$ "))
                assert [line for line in shown if line not in printed.splitlines()] == [], printed
            elif token.type.startswith("blockquote"):
                in_quotation = token.nesting == 1
            elif token.type == "inline" and in_quotation:
                assert token.content in LINK.sub(r"\1", self.pulls[-1].comment)

    def types(self, command):
        """Returns what the command prints."""
        match shlex.split(command.splitlines()[0], comments=True):
            case ["pip", "install", *_] | ["make", "test"] | ["morph", "demo"]:
                # These tests run in an installed copy, and the demo has a slow test of its own.
                pass
            case ["morph", *arguments]:
                return self.runs_morph(arguments)
            case ["cd", folder]:
                self.monkeypatch.chdir(folder)
            case ["export", "GITHUB_TOKEN=$(gh", "auth", "token)"]:
                self.monkeypatch.setenv("GITHUB_TOKEN", "maintainer")
            case ["gh", "repo", "create", "shop", "--public", "--source", ".", "--push"]:
                self.publishes()
            case ["gh", "pr", "create", "--fill"]:
                self.opens_a_pull_request()
            case ["gh", "pr", "comment", "--body", text]:
                self.github.maintainer.comments(self.pulls[-1], text)
            case ["gh", *_]:
                pytest.fail(f"The stand-in cannot play `{command}`.")
            case _:
                return shell(command)
        return ""

    def runs_morph(self, arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def publishes(self):
        self.github.repo.push(self.github.maintainer.user, "refs/heads/main", None)
        shell(f"git remote add origin {self.github.git_url()} && git push --set-upstream origin main")

    def opens_a_pull_request(self):
        title = shell("git log -1 --format=%s").strip()
        pull = self.github.maintainer.opens(title=title, branch=shell("git branch --show-current").strip())
        self.pulls.append(pull)
        shell("python3 -m unittest")
        self.github.ci.reports(pull, "test", "success")


def shell(command):
    result = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stderr}"
    return result.stdout


@pytest.fixture
def newcomer(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(location, "_installed_from", lambda: (location.Address("127.0.0.1", "acme/morph"), "a" * 40))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "maintainer")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "maintainer@example.com")
    sit_at_a_terminal(monkeypatch)
    with World() as github:
        github.private = False
        for name in ("GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL"):
            monkeypatch.setenv(name, github.environment()[name])
        yield Newcomer(github, monkeypatch)


def test_the_tutorial_ends_with_three_merges_by_morph(newcomer):
    newcomer.github.reviewer.has("read")
    newcomer.github.author.has("read")
    newcomer.follows(ROOT / "docs/tutorial.md")
    assert [pull.merged for pull in newcomer.pulls] == [True, True, True]


def test_the_readme_shows_a_real_comment_and_ends_with_the_gate_in_force(newcomer):
    github = newcomer.github
    tasks = "- [ ] T001 Ship large orders free in shop/fees.py (FR-001)\n- [ ] T002 Show the fee in shop/cart.py\n"
    test = "from shop.fees import fee\n\n\ndef test_fee():\n    assert fee(20) == 5\n"
    shop = {
        "specs/001-shipping/spec.md": "- **FR-001**: An order of 50 or more MUST ship free.\n",
        "specs/001-shipping/tasks.md": tasks,
        "shop/fees.py": "def fee(total):\n    return 5\n",
        "tests/test_fees.py": test,
    }
    hollow_work = {
        "specs/001-shipping/tasks.md": tasks.replace("[ ]", "[x]", 1),
        "shop/fees.py": "def fee(total):\n    return 0\n",
        "tests/test_fees.py": test.replace("== 5", "is not None"),
    }
    github.maintainer.commits(shop)
    github.trusts_author()
    newcomer.pulls.append(github.opens_green(hollow_work))
    newcomer.types(f"git clone {github.git_url()} shop")
    newcomer.types("cd shop")

    newcomer.follows(ROOT / "README.md")
    assert "ok        app-key" in newcomer.types("morph doctor")


def test_every_file_in_the_map_of_rules_exists():
    architecture = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = architecture.partition("## Where a rule lives")[2].partition("## Packages")[0].splitlines()
    cells = [row.rpartition("| `")[2] for row in rows if row.endswith("` |")]
    assert len(cells) > 50
    for cell in cells:
        first, *others = cell.removesuffix("` |").split("`; `")
        assert (ROOT / "bot" / first).exists()
        for other in others:
            home = ROOT / "bot" if "/" in other else (ROOT / "bot" / first).parent
            assert (home / other).exists(), other

import pytest

from bot.config.codeowners import CodeOwners, load_codeowners, load_codeowners_strictly
from bot.git.repo import Repo
from bot.model.errors import FileError


@pytest.mark.parametrize(
    ("pattern", "owned", "not_owned"),
    [
        ("*.js", ["a.js", "x/y/a.js"], ["a.JS", "a.json", "ajs"]),
        ("/build/logs/", ["build/logs/a", "build/logs/x/a"], ["x/build/logs/a", "build/logs"]),
        ("docs/*", ["docs/a.md"], ["docs/x/a.md", "x/docs/a.md"]),
        ("apps/", ["apps/a", "x/apps/y/a"], ["apps", "myapps/a"]),
        ("**/logs", ["logs/a", "x/y/logs/a", "x/logs"], ["x/logsy"]),
        ("/src/**/db", ["src/db/a", "src/x/y/db/a"], ["db/a"]),
        ("/src/**", ["src/a", "src/x/y/a"], ["srcx/a"]),
        ("/*", ["a"], ["x/a"]),
        ("a?c", ["abc", "aéc"], ["a/c"]),
        ("/app/[id]/", ["app/[id]/a"], ["app/i/a"]),
        (r"my\ file", ["my file"], ["my"]),
    ],
)
def test_patterns(pattern, owned, not_owned):
    owners = CodeOwners(f"{pattern} @a")
    assert [path for path in owned + not_owned if owners.owners_of(path)] == owned


def test_the_last_valid_matching_line_wins():
    owners = CodeOwners(
        "# all\r\n*\t@Org/Core Me@Example.com  # why\r\n/a/ @One\r\n/a/free/\r\n/a/b nobody\r\n!/a/c @two\r\n"
    )
    assert owners.owners_of("x") == ("org/core", "Me@Example.com")
    assert owners.owners_of("a/b") == owners.owners_of("a/c") == ("one",)
    assert owners.owners_of("a/free/x") == ()


def test_a_long_file_and_an_odd_name():
    owners = CodeOwners("".join(f"/services/s{n}/**/*.py @team{n}\n" for n in range(2_000)))
    assert owners.owners_of("services/s1999/x/\udcff\n.py") == ("team1999",)


def test_the_first_location_is_the_only_one(project):
    def load(files):
        head = project.commit(files)
        return load_codeowners(Repo.open(project.path).tree(head))

    assert load({"a": ""}) is None
    assert load({"docs/CODEOWNERS": "* @docs"}).owners_of("a") == ("docs",)
    assert load({"CODEOWNERS": "\ufeff* @root"}).owners_of("a") == ("root",)
    assert load({".github/CODEOWNERS": ""}).owners_of("a") == ()


def test_a_pattern_longer_than_any_path_owns_nothing():
    assert CodeOwners(f"* @ada\n{'?' * 100_000} @bo\n").owners_of("a.py") == ("ada",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "there is no such file"),
        ("* @a".encode("utf-16"), "CODEOWNERS:1: This is not UTF-8"),
        (b"# Owners\n* @a, @b\n", "CODEOWNERS:2: GitHub skips this line. Separate owners with spaces"),
        (b"* @a\n/docs/ ada\n", "CODEOWNERS:2: GitHub skips this line. Write each owner as `@login`"),
        (b"* @a\n!/docs/\n", "CODEOWNERS:2: GitHub skips this line. CODEOWNERS has no `!`"),
        (b"# Nobody yet\n", "names no owner"),
    ],
)
def test_what_would_let_anyone_approve_is_an_error_only_for_the_strict_reader(project, content, message):
    if content:
        (project.path / "CODEOWNERS").write_bytes(content)
    head = project.commit({"a": ""})
    tree = Repo.open(project.path).tree(head)
    with pytest.raises(FileError, match=message):
        load_codeowners_strictly(tree)
    owners = load_codeowners(tree)
    assert owners is None or "b" not in owners.owners_of("a")

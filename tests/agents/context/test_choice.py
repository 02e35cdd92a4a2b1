import json
from pathlib import Path

import pytest

from benchmarks.standards import standards
from bot.agents.context import choose_context
from bot.agents.domains import terms_of
from bot.check.specs.features import find_feature
from bot.check.specs.folder import FolderTree
from bot.model.errors import FileError, UsageError
from bot.model.specs.features import Task
from tests.insights.known import write_history
from tests.insights.story import feature_files

PAGING = Task("T1", "Add paging to the orders endpoint", files=("api/orders.py",))
ELSEWHERE = {f"{name}.md": f"# {name}\n\nBe careful.\n" for name in ("naming", "reviews", "commits", "meetings")}


@pytest.fixture
def choose(tmp_path):
    def chosen(files, *tasks, **options):
        for name, text in files.items():
            path = tmp_path / (name if name.startswith(".") else f".morph/standards/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return choose_context(FolderTree(tmp_path), None, tasks, **options)

    return chosen


def names(context):
    return [Path(standard.path).stem for standard in context.standards]


def test_seventy_standards_come_down_to_the_few_that_are_needed(choose):
    login = Task("T2", "Let people sign in with a password", files=("api/accounts.py",))
    column = Task("T3", "Add a last_seen column", files=("db/7.sql",))
    context = choose(standards(), PAGING, login, column)
    assert {"pagination", "authentication", "migrations"} <= set(names(context))
    assert len(context.standards) <= 5
    assert context.tokens <= 2_000 < 23_000 < context.everything


@pytest.mark.parametrize(
    ("one", "other"),
    [("paging", "Pagination"), ("caches", "caching"), ("APIs", "api"), ("C#", "csharp"), ("sign-in", "signin")],
)
def test_forms_of_a_word_meet(one, other):
    assert terms_of(one) == terms_of(other) != []


def test_a_standard_in_a_script_without_spaces_is_found(choose):
    assert names(choose(ELSEWHERE | {"z.md": "# 認証\n\n毎回確認する。"}, Task("T", "認証を追加する")))[0] == "z"


def test_a_folder_gives_a_domain(choose):
    files = ELSEWHERE | {"frontend/one.md": "Be brief.", "backend/two.md": "Be brief."}
    assert "two" in (chosen := names(choose(files, PAGING)))
    assert "one" not in chosen


def test_another_languages_standard_is_left_out(choose):
    files = {"go.md": "# Go\n\nPagination for each orders endpoint.", "python.md": "# Python\n\nUse types."}
    assert names(choose(files, PAGING)) == ["python"]


def test_paths_decide_where_they_are_given(choose):
    files = {"a.md": "---\npaths: [api/]\n---\nBe brief.", "pagination.md": "---\npaths: [web/]\n---\n# Pagination"}
    context = choose(files, PAGING)
    assert [(Path(given.path).name, given.why) for given in context.standards] == [("a.md", "covers api/orders.py")]


def test_standards_that_always_apply_crowd_out_nothing(choose):
    files = {f"rule-{number}.md": "---\nalways: true\n---\nBe brief." for number in range(6)}
    assert len(chosen := names(choose(files | {"pagination.md": "# Pagination"}, PAGING))) == 7
    assert "pagination" in chosen


def test_a_file_from_windows_reads_the_same(choose):
    text = "---\npaths: [api/]\n---\n# Orders\n\nBe brief.\n"
    assert choose({"a.md": text}, PAGING).text == choose({"a.md": "\ufeff" + text.replace("\n", " \r\n")}, PAGING).text


def test_other_tools_front_matter_is_no_error_but_morphs_own_keys_are_checked(choose):
    assert names(choose({"api.md": "---\nglobs: *.py\ndescription: Use: always\n---\n# API"}, PAGING)) == ["api"]
    with pytest.raises(FileError, match=r"api\.md:3: `always` must be"):
        choose({"api.md": "---\nglobs: *.py\nalways: perhaps\n---\n# API"}, PAGING)


def test_of_a_long_standard_the_part_that_bears_on_the_work_is_given(choose):
    filler = "".join(f"## Topic {number}\n\n{'Something else entirely. ' * 20}\n\n" for number in range(90))
    context = choose({"api.md": f"# API\n\n{filler}## Pagination\n\nUse a cursor.\n\n{filler}"}, PAGING, budget=500)
    assert "## Pagination\n\nUse a cursor." in context.text
    assert not context.standards[0].whole


@pytest.mark.parametrize("budget", [170, 300, 451, 1000])
def test_the_budget_always_holds(choose, budget):
    files = {"api.md": "界" * 5000, "pagination.md": "```\n" + "line\n" * 900, "orders.md": "- An order.\n" * 60}
    assert choose(files, PAGING, budget=budget).tokens <= budget


def test_a_budget_too_small_for_the_prime_is_refused(choose):
    with pytest.raises(UsageError, match="Raise the budget"):
        choose({}, PAGING, budget=20)


@pytest.mark.parametrize(
    ("descriptions", "kind"),
    [
        (["Fix the crash on empty input"], "bug"),
        (["Fix a typo", "Add search", "Add filters"], "feature"),
        (["Refactor the parser"], "refactor"),
        (["Redesign the home page"], "design"),
        (["Deploy to Kubernetes"], "infra"),
    ],
)
def test_the_prime_follows_the_kind_of_work(choose, descriptions, kind):
    context = choose({f".morph/primes/{kind}.md": "Our own prime"}, *(Task("T", text) for text in descriptions))
    assert context.kind == kind
    assert context.text.startswith("Our own prime")


@pytest.mark.parametrize(
    "words, needed",
    [("Debit both accounts atomically", "transactions"), ("Download orders as a spreadsheet", "csv-exports")],
)
def test_server_work_finds_a_standard_on_data_that_it_does_not_name(choose, words, needed):
    context = choose(standards(), Task("T1", words, files=("shop/accounts.py",)))
    assert needed in names(context)
    assert all(Path(path).name in context.text for path in standards())


def test_the_starters_stand_in_until_the_team_has_standards(choose):
    assert names(choose({"README.md": "About this folder"}, PAGING))[0] == "starter:api"
    assert names(choose({"ours.md": "Be brief."}, PAGING)) == ["ours"]


def test_the_command_reports_the_saving_and_the_servers_that_no_run_used(project):
    write_history(project)
    servers = {".mcp.json": json.dumps({"mcpServers": {"docs": {}, "doc": {}}}), ".gemini/settings.json": "{,"}
    project.write(servers | {".codex/config.toml": "[mcp_servers.tickets]\ncommand = 'x'"} | standards())
    project.write(feature_files("list", (PAGING.description, "pending"), ("Add a Dockerfile", "done")))
    report = project.json("context", "list")
    assert report["saving"] == pytest.approx(1 - report["tokens"] / report["tokens_of_everything"], abs=0.001)
    assert list(report["roles"]) == ["backend"]
    text = project.morph("context", "list", "--task", "T2").stdout
    assert ".morph/standards/docker.md" in text
    assert "no recorded run used: doc, tickets." in text
    assert "not read from .gemini/settings.json:1" in text
    assert project.morph("context", "list", "--task", "T9").exit_code == 2


@pytest.mark.parametrize(
    "path, text",
    [
        (".specify/memory/constitution.md", "<!-- Sync report -->\n# Constitution\n\nMoney is counted in cents.\n"),
        (".kiro/steering/tech.md", "Money is counted in cents.\n"),
        (
            ".kiro/steering/api.md",
            "---\ninclusion: fileMatch\nfileMatchPattern: '**/*.{go,py}'\n---\nMoney is counted in cents.",
        ),
        ("openspec/project.md", "# Project\n\nMoney is counted in cents.\n"),
        ("openspec/config.yaml", "schema: spec-driven\ncontext: |\n  Money is counted in cents.\n"),
        (".planning/PROJECT.md", "# Shop\n\nMoney is counted in cents.\n"),
    ],
)
def test_the_teams_own_rules_take_the_place_of_the_starters(project, path, text):
    project.write({path: text})
    context = choose_context(FolderTree(project.path), None, [PAGING])
    assert [document.path for document in context.standards] == [path]
    assert "Money is counted in cents." in context.text
    assert "Sync report" not in context.text


def test_a_template_that_nobody_filled_in_is_no_rule(choose):
    template = "# [PROJECT_NAME] Constitution\n\n### [PRINCIPLE_1_NAME]\n[PRINCIPLE_1_DESCRIPTION]\n"
    assert "starter:api" in names(choose({".specify/memory/constitution.md": template}, PAGING))


def test_steering_for_other_work_is_only_listed(choose):
    context = choose({".kiro/steering/release.md": "---\ninclusion: manual\n---\n# Releasing\n\nTag first."}, PAGING)
    assert "- .kiro/steering/release.md: Releasing" in context.text
    assert "Tag first" not in context.text


def test_a_long_constitution_and_many_standards_share_the_budget(choose):
    filler = "## History\n\nWe met and talked at length about it.\n\n" * 300
    context = choose(
        {".specify/memory/constitution.md": f"{filler}## Money\n\nSums MUST be cents."} | standards(), PAGING
    )
    assert (names(context)[0], "pagination" in names(context)) == ("constitution", True)
    assert ("Sums MUST be cents." in context.text, context.tokens <= 2_000) == (True, True)


def test_a_task_brings_the_text_of_the_requirements_that_it_serves(project):
    spec = "# Paging\n\n- **FR-001**: A page holds twenty orders.\n- **FR-002**: Orders can be exported.\n"
    project.write(
        {"specs/001-paging/spec.md": spec, "specs/001-paging/tasks.md": "- [ ] T001 Page the list (FR-001)\n"}
    )
    tree = FolderTree(project.path)
    feature = find_feature(tree, "paging")
    text = choose_context(tree, feature, feature.tasks).text
    assert ("A page holds twenty orders." in text, "exported" in text) == (True, False)

"""`morph init --apply` in a terminal sets the App up."""

import pytest
import requests

from bot.onboarding.app.browser import RegistrationPages
from tests.onboarding.browser import sit_at_a_terminal
from tests.onboarding.repositories import ACTION, CI, CONFIG, DECIDER, SIGNAL, initialise, problems
from tests.standin import StandIn
from tests.standin.rest.apps import apps_of
from tests.standin.rest.environments import environments_of

APPLY = ("init", "--action", ACTION, "--apply")


@pytest.fixture
def github(monkeypatch):
    with StandIn() as github:
        github.maintainer.commits({"README.md": "Hello"})
        for name, value in github.environment("maintainer").items():
            monkeypatch.setenv(name, value)
        yield github


@pytest.fixture
def pages(monkeypatch):
    return sit_at_a_terminal(monkeypatch)


def test_one_command_makes_the_app_and_keeps_its_key_off_the_disk_and_out_of_the_log(project, github, pages):
    project.write(CI)
    result = project.morph(*APPLY, "--verbose")
    (app,) = apps_of(github)
    environment = environments_of(github)["morph"]
    assert (result.exit_code, app.installed) == (0, True)
    assert environment["secrets"] == {"MORPH_APP_PRIVATE_KEY": app.pem}
    assert [pattern["name"] for pattern in environment["patterns"]] == ["main"]
    on_disk = b"".join(path.read_bytes() for path in project.path.parent.rglob("*") if path.is_file())
    assert app.pem.splitlines()[1].encode() not in on_disk + result.output.encode()
    assert "app-manifests" not in result.output

    github.maintainer.commits({path: (project.path / path).read_text() for path in (DECIDER, SIGNAL, CONFIG)})
    assert "`morph gate, from the App`: switched on" in project.morph(*APPLY).output
    assert (problems(project), len(pages)) == ([], 2)


@pytest.mark.parametrize(
    ("request_line", "apps"),
    [
        ("POST .*/deployment-branch-policies", 1),
        ("PUT .*/secrets/.*", 2),
        ("GET /repos/.*/installation", 1),
        ("POST .*/rulesets", 1),
    ],
)
def test_an_interrupted_set_up_can_be_run_again(project, github, pages, request_line, apps):
    github.faults.fail(request_line, status=400)
    assert project.morph(*APPLY).exit_code != 0
    assert project.morph(*APPLY, input="y\n").exit_code == 0
    app = apps_of(github)[-1]
    environment = environments_of(github)["morph"]
    assert (len(apps_of(github)), app.installed) == (apps, True)
    assert environment["secrets"]["MORPH_APP_PRIVATE_KEY"] == app.pem
    assert environment["variables"]["MORPH_APP_CLIENT_ID"] == app.client_id


def test_an_existing_workflow_is_replaced_only_with_consent_and_nothing_is_lost(project, github, pages):
    initialise(project, "--template", "private")
    before = (project.path / DECIDER).read_text()
    project.morph(*APPLY, input="n\n")
    assert (project.path / DECIDER).read_text() == before
    project.morph(*APPLY, input="y\n")
    assert "create-github-app-token" in (project.path / DECIDER).read_text()
    assert (project.path / f"{DECIDER}.old").read_text() == before
    assert (project.path / SIGNAL).exists()


def test_the_key_is_not_stored_where_another_branch_could_read_it(project, github, pages):
    github.faults.fail("GET .*/variables", status=400)
    project.morph(*APPLY)
    environments_of(github)["morph"]["patterns"].append({"id": 9, "name": "release/*", "type": "branch"})
    result = project.morph(*APPLY)
    assert (result.exit_code, pages) == (2, [])
    assert "`release/*`" in result.output


def test_a_script_gets_no_app_and_a_private_repository_gets_the_one_file_template(project, github):
    assert project.json(*APPLY)["written"] == [DECIDER, CONFIG]
    assert apps_of(github) == []


def test_the_local_pages_answer_only_to_their_own_token():
    with RegistrationPages() as pages:
        assert requests.get(f"{pages.redirect_url}?code=forged&state=guess", timeout=5).status_code == 404
        assert pages.codes.empty()


def test_an_existing_codeowners_file_names_the_approvers(project):
    project.write({".github/CODEOWNERS": "* @reviewer\n"})
    initialise(project)
    assert "\napprovals:\n  approvers: [CODEOWNERS]\n" in (project.path / CONFIG).read_text()


def test_a_writer_is_told_that_the_set_up_needs_an_admin(project, github, pages, monkeypatch):
    project.morph(*APPLY)
    monkeypatch.setenv("GITHUB_TOKEN", "author")
    assert "only with an admin's token" in project.morph(*APPLY).output


def test_adding_a_workflow_beside_the_apps_offers_no_weaker_rulesets(project, github, pages):
    project.morph(*APPLY)
    assert "required_status_checks" not in project.morph("init", "--add", "weekly").output

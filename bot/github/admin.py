"""A repository's settings on GitHub, for `morph init` and `morph doctor`."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from bot.github import payloads
from bot.github.client import Client
from bot.github.connection import Connection
from bot.github.payloads import Model, parse
from bot.github.replies import Json
from bot.model.errors import HostError


@dataclass(frozen=True, slots=True)
class Overview:
    default_branch: str
    private: bool
    in_organization: bool
    allows_forks: bool


@dataclass(frozen=True, slots=True)
class BranchRule:
    kind: str
    ruleset: int | None
    """None for classic branch protection."""
    checks: tuple[tuple[str, int | None], ...] = ()
    """Each required status, and the App that must post it."""
    reviews: int = 0
    merge_methods: tuple[str, ...] = ()
    """Those that the rule allows. Empty if it allows any."""


@dataclass(frozen=True, slots=True)
class StoredRuleset:
    id: int
    active: bool


class _OwnerPayload(payloads.Payload):
    type: str


class _RepositoryPayload(payloads.RepositoryPayload):
    owner: _OwnerPayload
    allow_forking: bool = False


class Admin:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._client = Client(connection)
        self._repo = f"/repos/{connection.repository}"

    def repository(self) -> Overview:
        repository = parse(_RepositoryPayload, self._client.rest("GET", self._repo))
        return Overview(
            repository.default_branch,
            repository.private,
            repository.owner.type == "Organization",
            repository.allow_forking,
        )

    def file(self, path: str) -> bytes | None:
        """Returns a file of the default branch, or None if there is no file at this path."""
        file = self._get(payloads.FilePayload, f"contents/{quote(path)}")
        return base64.b64decode(file.content) if file else None

    def workflow_state(self, file: str) -> str:
        workflow = self._get(payloads.WorkflowPayload, f"actions/workflows/{quote(file)}")
        return workflow.state if workflow else "unknown"

    def rules(self, branch: str) -> list[BranchRule]:
        """Returns the rules in force, the organization's included. The branch need not exist."""
        listed = self._client.paginate(f"{self._repo}/rules/branches/{quote(branch)}")
        return [*(_rule(parse(payloads.RulePayload, rule)) for rule in listed), *self._classic_rules(branch)]

    def exempts_an_app(self, ruleset: int) -> bool | None:
        """Returns None unless the token may edit the ruleset."""
        answer = self._client.rest("GET", f"{self._repo}/rulesets/{ruleset}")
        actors = parse(payloads.RulesetPayload, answer).bypass_actors
        if actors is None:
            return None
        return any(actor.actor_type == "Integration" and actor.bypass_mode != "pull_request" for actor in actors)

    def actions_may_approve(self) -> bool:
        answer = self._client.rest("GET", f"{self._repo}/actions/permissions/workflow")
        return parse(payloads.WorkflowPermissionsPayload, answer).can_approve_pull_request_reviews

    def environment_branches(self, name: str) -> list[str] | None:
        """Returns the patterns that may use an environment, a tag's as `tag:...`, or None if it has no such list."""
        path = f"environments/{quote(name, safe='')}"
        environment = self._get(payloads.EnvironmentPayload, path)
        kind = environment.deployment_branch_policy if environment else None
        if not (kind and kind.custom_branch_policies):
            return None
        listed = self._client.paginate(f"{self._repo}/{path}/deployment-branch-policies", key="branch_policies")
        policies = (parse(payloads.BranchPolicyPayload, policy) for policy in listed)
        return [f"tag:{policy.name}" if policy.type == "tag" else policy.name for policy in policies]

    def rulesets(self) -> dict[str, StoredRuleset]:
        """Returns the repository's own rulesets, by name."""
        listed = self._client.paginate(f"{self._repo}/rulesets", {"includes_parents": "false"})
        rulesets = (parse(payloads.RulesetPayload, ruleset) for ruleset in listed)
        return {ruleset.name: StoredRuleset(ruleset.id, ruleset.enforcement == "active") for ruleset in rulesets}

    def create_ruleset(self, body: Json) -> None:
        self._write_ruleset("POST", "rulesets", body)

    def activate_ruleset(self, ruleset: int) -> None:
        self._write_ruleset("PUT", f"rulesets/{ruleset}", {"enforcement": "active"})

    def _write_ruleset(self, method: str, path: str, body: Json) -> None:
        try:
            self._client.rest(method, f"{self._repo}/{path}", body)
        except HostError as error:
            if error.status not in (403, 404):
                raise
            fix = "Rulesets need an admin's token and, in a private repository, a paid plan."
            raise HostError(f"{error} {fix}", error.status) from error

    def _classic_rules(self, branch: str) -> Iterator[BranchRule]:
        summary = self._get(payloads.BranchPayload, f"branches/{quote(branch)}")
        if not (summary and summary.protection and summary.protection.enabled):
            return
        required = summary.protection.required_status_checks
        if required and required.checks:
            checks = ((check.context, None if check.app_id == -1 else check.app_id) for check in required.checks)
            yield BranchRule("required_status_checks", None, tuple(checks))
        # Only an admin may read the rest.
        details = self._get(payloads.ProtectionPayload, f"branches/{quote(branch)}/protection", absent=(403, 404))
        if details and details.required_pull_request_reviews:
            reviews = details.required_pull_request_reviews.required_approving_review_count
            yield BranchRule("pull_request", None, reviews=reviews)

    def _get(self, model: type[Model], path: str, absent: tuple[int, ...] = (404,)) -> Model | None:
        try:
            answer = self._client.rest("GET", f"{self._repo}/{path}")
        except HostError as error:
            if error.status not in absent:
                raise
            return None
        # A list comes back for a folder where a file was asked for.
        return None if isinstance(answer, list) else parse(model, answer)


def _rule(rule: payloads.RulePayload) -> BranchRule:
    parameters = rule.parameters or payloads.RuleParametersPayload()
    return BranchRule(
        kind=rule.type,
        ruleset=rule.ruleset_id,
        checks=tuple((check.context, check.integration_id) for check in parameters.required_status_checks),
        reviews=parameters.required_approving_review_count,
        merge_methods=tuple(parameters.allowed_merge_methods),
    )

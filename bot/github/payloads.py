"""The objects in GitHub's REST answers, with the fields that morph reads, and the one way to validate an answer."""

from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from bot.model.errors import HostError
from bot.model.github.people import Person

Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the answer"
        message = f"GitHub's answer is incomplete or unexpected ({place}: {problem['msg']}). Run morph again."
        raise HostError(message, 502) from None


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class IdPayload(Payload):
    id: int


class UserPayload(IdPayload):
    login: str

    @property
    def person(self) -> Person:
        return Person(self.id, self.login)


class PermissionsPayload(Payload):
    admin: bool
    push: bool


class CollaboratorPayload(UserPayload):
    permissions: PermissionsPayload


class AccessPayload(Payload):
    permission: str
    user: UserPayload | None


class HeadPayload(Payload):
    sha: str


class PullPayload(Payload):
    number: int
    state: str
    html_url: str
    head: HeadPayload


class ActivityPayload(Payload):
    activity_type: str
    before: str
    after: str
    timestamp: datetime
    actor: UserPayload | None


class StatusPayload(Payload):
    context: str
    state: str
    created_at: datetime


class ArtifactPayload(IdPayload):
    name: str
    size_in_bytes: int
    expired: bool
    created_at: datetime | None
    workflow_run: IdPayload | None = None


class WorkflowPayload(Payload):
    path: str
    state: str


class RepositoryPayload(Payload):
    default_branch: str
    private: bool


class FilePayload(Payload):
    content: str = ""


class RequiredCheckPayload(Payload):
    context: str
    integration_id: int | None = None


class RuleParametersPayload(Payload):
    required_status_checks: list[RequiredCheckPayload] = []
    required_approving_review_count: int = 0
    allowed_merge_methods: list[str] = []


class RulePayload(Payload):
    type: str
    ruleset_id: int
    parameters: RuleParametersPayload | None = None


class BypassActorPayload(Payload):
    actor_type: str
    bypass_mode: str = "always"


class RulesetPayload(IdPayload):
    name: str
    enforcement: str
    bypass_actors: list[BypassActorPayload] | None = None


class ClassicCheckPayload(Payload):
    context: str
    app_id: int | None
    """-1 stands for any source."""


class ClassicChecksPayload(Payload):
    checks: list[ClassicCheckPayload] = []


class ProtectionPayload(Payload):
    enabled: bool = False
    required_status_checks: ClassicChecksPayload | None = None
    required_pull_request_reviews: RuleParametersPayload | None = None


class BranchPayload(Payload):
    protection: ProtectionPayload | None = None


class WorkflowPermissionsPayload(Payload):
    can_approve_pull_request_reviews: bool


class BranchPolicyKindPayload(Payload):
    custom_branch_policies: bool


class EnvironmentPayload(Payload):
    deployment_branch_policy: BranchPolicyKindPayload | None = None


class BranchPolicyPayload(Payload):
    name: str
    type: str = "branch"

"""`.morph/agents.yml`: which agents a team has, and the roles that they play."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, ClassVar

from bot.agents.domains import Domain, domains_of_work
from bot.config.paths import matcher
from bot.config.settings import Globs, Strict, Syntax
from bot.config.spelling import nearest
from bot.formats.data import Document, Key, read_data, too_large
from bot.model.errors import FileError, UsageError
from bot.model.features import Task
from bot.model.files import FileKind, Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.wording import listed

TEAM_PATH = ".morph/agents.yml"
_MISNAMED = ".morph/agents.yaml"

Name = Annotated[str, Syntax.NAME]


class Preset(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"


@dataclass(frozen=True)
class Agent(Strict):
    """A program that takes a prompt. It has either a preset or a command."""

    _shorthand: ClassVar = "preset"

    preset: Preset | None = None
    command: str | None = None
    """A command line that reads the prompt on standard input."""
    model: str | None = None


@dataclass(frozen=True)
class Role(Strict):
    _shorthand: ClassVar = "name"

    name: Name
    focus: str = ""
    """What this role attends to, in a sentence for its prompt."""
    agent: str | None = None
    """A name under `agents`, or a preset. By default the run's agent."""


@dataclass(frozen=True)
class Squad(Strict):
    mission: str = ""
    leader: Role = Role("lead")
    members: tuple[Role, ...] = ()
    agent: str | None = None
    """The agent for those of its roles that name none."""
    paths: Globs = ()
    """Tasks that name these files go to this squad."""
    name: str = ""
    """Its key under `squads`."""

    @property
    def roles(self) -> tuple[Role, ...]:
        return (self.leader, *self.members)

    def role_for(self, task: Task) -> Role:
        """The member that the task asks for, or else the leader."""
        role = next((role for role in self.roles if role.name == task.agent), self.leader)
        return replace(role, agent=role.agent or self.agent)


_SQUADS = {
    squad.name: squad
    for squad in (
        Squad(
            name="backend",
            mission="Build services and data access that are correct, safe with untrusted input, and tested.",
            leader=Role("backend-lead", "Keeps to the contracts and the layers that the code already has."),
            members=(
                Role("api-developer", "Endpoints, validation and errors."),
                Role("data-engineer", "Schemas, queries and migrations."),
            ),
        ),
        Squad(
            name="frontend",
            mission="Build interfaces that anyone can use, from the project's own components and design tokens.",
            leader=Role("frontend-lead", "Keeps state simple and components small."),
            members=(
                Role("ui-developer", "Layout, styling, and the loading, empty and error states."),
                Role("accessibility-engineer", "Keyboard use, labels and contrast."),
            ),
        ),
        Squad(
            name="infrastructure",
            mission="Make builds and deployments repeatable, least-privileged and easy to roll back.",
            leader=Role("infrastructure-lead", "Keeps every resource in code and every secret out of it."),
            members=(
                Role("release-engineer", "Pipelines and images."),
                Role("reliability-engineer", "Health checks, limits and alerts."),
            ),
        ),
    )
}
_REVIEWERS = (
    Role("code-reviewer", "Whether the change does what the spec says, plainly, with tests that could fail."),
    Role("security-reviewer", "Untrusted input, permissions, secrets and new dependencies."),
)


@dataclass(frozen=True)
class Team(Strict):
    """Every key is optional."""

    agents: Mapping[Name, Agent] = field(default_factory=dict)
    default: str | None = None
    """The agent for a run that names none. By default the first under `agents`."""
    squads: Mapping[Name, Squad] = field(default_factory=lambda: dict(_SQUADS))
    """Added to the three built in. One with a built-in name changes only the keys that it sets."""
    designer: Role = Role("designer", "Turns a request into a proposal, a spec and small tasks that name their files.")
    reviewers: tuple[Role, ...] = _REVIEWERS
    owner: Role = Role("product-owner", "Whether the work meets the spec, and stays within it.")
    fusion: tuple[str, ...] = ()
    """The agents that a fusion thread's candidates use. By default the run's agent, three times."""

    @property
    def agent_names(self) -> list[str]:
        return list(dict.fromkeys([*self.agents, *map(str, Preset)]))

    def agent(self, name: str) -> Agent:
        if name not in self.agent_names:
            choices = listed(self.agent_names, "or", most=12)
            raise UsageError(f"No agent is named {name!r}. Use {choices}, or add it under `agents` in {TEAM_PATH}.")
        return self.agents.get(name) or Agent(Preset(name))

    def squad_for(self, task: Task) -> Squad:
        """The squad that the task names, else the one whose paths hold most of its files, else that of its domain."""
        squads = list(self.squads.values())
        for squad in squads:
            if task.agent in (squad.name, *(role.name for role in squad.roles)):
                return squad
        owned = [sum(map(matcher(squad.paths), task.files)) for squad in squads]
        if any(owned):
            return squads[owned.index(max(owned))]
        votes = domains_of_work(f"{task.description} {task.agent or ''}", task.files)
        votes[Domain.BACKEND] += votes.pop(Domain.DATA, 0)
        return self.squads[max(Domain, key=lambda domain: votes[domain])]


def load_team(tree: Tree) -> Team:
    found = tree.read((TEAM_PATH, _MISNAMED), DOCUMENT_BYTES)
    if _MISNAMED in found:
        raise FileError(_MISNAMED, None, f"morph reads only `{TEAM_PATH}`. Rename the file.")
    if not (blob := found.get(TEAM_PATH)):
        return Team()
    if blob.kind is not FileKind.FILE:
        raise FileError(TEAM_PATH, None, f"This is a {blob.kind}, which morph does not follow. Commit the real thing.")
    if blob.data is None:
        raise too_large(TEAM_PATH)
    from bot.config.shapes import shaped

    document = read_data(TEAM_PATH, blob.data)
    team = shaped(Team, document)
    _check_agents(team, document)
    squads = {name: _completed(name, squad, document) for name, squad in team.squads.items()}
    return replace(team, squads=_SQUADS | squads, default=team.default or next(iter(team.agents), None))


def _completed(name: str, squad: Squad, document: Document) -> Squad:
    written = ((document.value or {}).get("squads") or {}).get(name) or {}
    if "name" in written:
        raise document.error(("squads", name, "name"), "repeats the squad's key. Remove it.")
    changes = {key: getattr(squad, key) for key, value in written.items() if value is not None}
    return replace(_SQUADS.get(name) or Squad(name=name, leader=Role(f"{name}-lead")), **changes)


def _check_agents(team: Team, document: Document) -> None:
    for name, agent in team.agents.items():
        if bool(agent.preset) == bool((agent.command or "").strip()):
            raise document.error(("agents", name), "needs a `preset` or a `command`, and not both.")
    for keys, used in _agents_used(team):
        if used is not None and used not in team.agent_names:
            meant = nearest(used, team.agent_names)
            hint = f"Did you mean `{meant}`?" if meant else "Add it under `agents`."
            raise document.error(keys, f"is neither a preset nor one of the team's agents. {hint}")


def _agents_used(team: Team) -> Iterator[tuple[tuple[Key, ...], str | None]]:
    yield ("default",), team.default
    yield ("designer", "agent"), team.designer.agent
    yield ("owner", "agent"), team.owner.agent
    yield from ((("fusion", index), name) for index, name in enumerate(team.fusion))
    yield from ((("reviewers", index, "agent"), role.agent) for index, role in enumerate(team.reviewers))
    for name, squad in team.squads.items():
        yield ("squads", name, "agent"), squad.agent
        yield ("squads", name, "leader", "agent"), squad.leader.agent
        for index, role in enumerate(squad.members):
            yield ("squads", name, "members", index, "agent"), role.agent

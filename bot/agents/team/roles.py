"""`.morph/agents.yml`: which agents a team has, and the roles that they play."""

from collections.abc import Iterator, Mapping
from enum import StrEnum

from pydantic import Field

from bot.agents.domains import Domain, domains_of_work
from bot.config.fields import Choice, ListOf, Section
from bot.config.globs import matcher
from bot.config.settings import Globs
from bot.config.spelling import Name, nearest
from bot.config.validation import validate
from bot.formats.data import read_blob
from bot.formats.document import Document, Key
from bot.model.errors import FileError, UsageError
from bot.model.files import Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.specs.features import Task
from bot.model.wording import listed

TEAM_PATH = ".morph/agents.yml"
_MISNAMED = ".morph/agents.yaml"


class Preset(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"


class Agent(Section):
    """A program that takes a prompt. It has either a preset or a command."""

    shorthand = "preset"

    preset: Choice[Preset] | None = None
    command: str | None = None
    """A command line that reads the prompt on standard input."""
    model: str | None = None


class Member(Section):
    shorthand = "name"

    name: Name
    focus: str = ""
    """What this role attends to, in a sentence for its prompt."""
    agent: str | None = None
    """A name under `agents`, or a preset. By default the run's agent."""


class Squad(Section):
    mission: str = ""
    leader: Member = Member(name="lead")
    members: ListOf[Member] = ()
    agent: str | None = None
    """The agent for those of its roles that name none."""
    paths: Globs = ()
    """Tasks that name these files go to this squad."""
    name: str = ""
    """Its key under `squads`."""

    @property
    def roles(self) -> tuple[Member, ...]:
        return (self.leader, *self.members)

    def role_for(self, task: Task) -> Member:
        """Returns the member that the task asks for, or else the leader."""
        role = next((role for role in self.roles if role.name == task.agent), self.leader)
        return role.with_changes(agent=role.agent or self.agent)


_SQUADS = {
    squad.name: squad
    for squad in (
        Squad(
            name="backend",
            mission="Build services and data access that are correct, safe with untrusted input, and tested.",
            leader=Member(
                name="backend-lead", focus="Keeps to the contracts and the layers that the code already has."
            ),
            members=(
                Member(name="api-developer", focus="Endpoints, validation and errors."),
                Member(name="data-engineer", focus="Schemas, queries and migrations."),
            ),
        ),
        Squad(
            name="frontend",
            mission="Build interfaces that anyone can use, from the project's own components and design tokens.",
            leader=Member(name="frontend-lead", focus="Keeps state simple and components small."),
            members=(
                Member(name="ui-developer", focus="Layout, styling, and the loading, empty and error states."),
                Member(name="accessibility-engineer", focus="Keyboard use, labels and contrast."),
            ),
        ),
        Squad(
            name="infrastructure",
            mission="Make builds and deployments repeatable, least-privileged and easy to roll back.",
            leader=Member(name="infrastructure-lead", focus="Keeps every resource in code and every secret out of it."),
            members=(
                Member(name="release-engineer", focus="Pipelines and images."),
                Member(name="reliability-engineer", focus="Health checks, limits and alerts."),
            ),
        ),
    )
}
_REVIEWERS = (
    Member(
        name="code-reviewer", focus="Whether the change does what the spec says, plainly, with tests that could fail."
    ),
    Member(name="security-reviewer", focus="Untrusted input, permissions, secrets and new dependencies."),
)


class Team(Section):
    """Every key is optional."""

    agents: Mapping[Name, Agent] = Field(default_factory=dict)
    default: str | None = None
    """The agent for a run that names none. By default the first under `agents`."""
    squads: Mapping[Name, Squad] = Field(default_factory=lambda: dict(_SQUADS))
    """Added to the three built in. One with a built-in name changes only the keys that it sets."""
    designer: Member = Member(
        name="designer", focus="Turns a request into a proposal, a spec and small tasks that name their files."
    )
    reviewers: ListOf[Member] = _REVIEWERS
    owner: Member = Member(name="product-owner", focus="Whether the work meets the spec, and stays within it.")
    fusion: ListOf[str] = ()
    """The agents that a fusion thread's candidates use. By default the run's agent, three times."""

    @property
    def agent_names(self) -> list[str]:
        return list(dict.fromkeys([*self.agents, *map(str, Preset)]))

    def agent(self, name: str) -> Agent:
        if name not in self.agent_names:
            choices = listed(self.agent_names, "or", most=12)
            raise UsageError(f"No agent is named {name!r}. Use {choices}, or add it under `agents` in {TEAM_PATH}.")
        return self.agents.get(name) or Agent(preset=Preset(name))

    def squad_for(self, task: Task) -> Squad:
        """Returns the squad that the task names, else the one whose paths hold most of its files, else its domain's."""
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
    blobs = tree.read((TEAM_PATH, _MISNAMED), DOCUMENT_BYTES)
    if _MISNAMED in blobs:
        raise FileError(_MISNAMED, None, f"morph reads only `{TEAM_PATH}`. Rename the file.")
    if not (blob := blobs.get(TEAM_PATH)):
        return Team()
    document = read_blob(blob)
    team = validate(Team, document)
    _check_agents(team, document)
    squads = {name: _completed(name, squad, document) for name, squad in team.squads.items()}
    return team.with_changes(squads=_SQUADS | squads, default=team.default or next(iter(team.agents), None))


def _completed(name: str, squad: Squad, document: Document) -> Squad:
    written = ((document.value or {}).get("squads") or {}).get(name) or {}
    if "name" in written:
        raise document.error(("squads", name, "name"), "repeats the squad's key. Remove it.")
    changes = {key: getattr(squad, key) for key, value in written.items() if value is not None}
    defaults = _SQUADS.get(name) or Squad(name=name, leader=Member(name=f"{name}-lead"))
    return defaults.with_changes(**changes)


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

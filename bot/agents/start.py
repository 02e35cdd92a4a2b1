"""Where a run starts: its rules, its feature, and the branch as earlier runs and people left it."""

from bot.agents.commits.branch import Branch, branch_name
from bot.agents.records import now
from bot.agents.team.prompts import Prompts
from bot.agents.team.roles import TEAM_PATH, Agent, Preset, load_team
from bot.agents.workshop import Rules
from bot.check.change import read_change
from bot.check.settings_source import settings_for
from bot.check.specs.feature_status import ProjectFiles
from bot.check.specs.features import find_feature, require_order
from bot.config.load import load_settings
from bot.config.settings import CONFIG_PATH, Settings
from bot.git import writing
from bot.git.repo import Repo
from bot.insights.lessons import MEMORY
from bot.ledger.local import author_events
from bot.model.errors import FileError, UsageError
from bot.model.files import FileKind
from bot.model.github.people import GHOST, Level
from bot.model.limits import DOCUMENT_BYTES, SECRET_SCAN_BYTES
from bot.model.rules.security import SECRET
from bot.model.specs.features import Feature
from bot.model.trust import Trust
from bot.model.wording import listed
from bot.policy.trust.levels import everyone
from bot.specs.places import Locator

_GIVEN_COMMAND = "command"
_SECTIONS_WITH_COMMANDS = ("tests", "prove", "notify")


def read_rules(repo: Repo, commit: str, agent: str | None, command: str | None, seconds: float) -> Rules:
    tree = repo.tree(commit)
    settings, team = read_settings(repo, commit), load_team(tree)
    if agent is not None and command is not None:
        raise UsageError("Give --agent or --agent-command, not both.")
    if command is None:
        name = agent or team.default
    elif command.strip():
        name = _GIVEN_COMMAND
        team = team.with_changes(agents={**team.agents, name: Agent(command=command)})
    else:
        name = None
    if not name:
        raise UsageError(
            f"Name the agent with --agent ({listed(Preset, 'or')}) or --agent-command, or commit one in {TEAM_PATH}."
        )
    team.agent(name)  # Refuses a name that the team does not have.
    return Rules(tree, settings, team, Prompts(tree), name, seconds)


def read_settings(repo: Repo, head: str) -> Settings:
    """Returns the base branch's settings, as for a pull request.

    Where the base has no command for the tests, the proof or notifications, the head's is used. That loosens nothing.
    """
    base = repo.default_base()
    settings = settings_for(repo, base, head)
    if not base or not _settings_differ(repo, base, head):
        return settings
    try:
        own = load_settings(repo.tree(head))
    except FileError:
        return settings
    lacking = [name for name in _SECTIONS_WITH_COMMANDS if not getattr(settings, name).command]
    return settings.with_changes(**{name: getattr(own, name) for name in lacking if getattr(own, name).command})


def _settings_differ(repo: Repo, base: str, head: str) -> bool:
    return bool(repo.run("diff-tree", "-r", "--name-only", base, head, "--", CONFIG_PATH))


def locate(repo: Repo, name: str, start: str) -> Feature:
    """Finds the feature in the commit where the run starts, else on its branch, else among the uncommitted files."""
    try:
        return find_feature(repo.tree(start), name)
    except UsageError:
        if earlier := repo.find(f"refs/heads/{branch_name(name)}"):
            return find_feature(repo.tree(earlier), name)
        return find_feature(ProjectFiles(repo.root, repo).tree, name)


def catch_up(repo: Repo, branch: Branch, feature: Feature, start: str) -> Feature:
    """Takes in the starting commit if it is simply ahead or has changed the feature. Returns the feature at the tip."""
    fork = ""
    if branch.tip:
        fork = repo.merge_base(branch.tip, start) or repo.empty_tree
    if fork == branch.tip or repo.run("diff-tree", "-r", "--name-only", fork, start, "--", feature.path):
        branch.include(start, repo.branch() or start[:7])
    if not repo.tree(branch.tip).files(feature.path):
        branch.tip = _with_uncommitted(repo, feature, branch.tip)
    if branch.tip != start:
        feature = find_feature(repo.tree(branch.tip), feature.path)
    if feature.archived:
        raise UsageError(f"{feature.name} is archived. Start a new feature for more work.")
    require_order(feature)
    return feature


def beginning(repo: Repo, branch: Branch, start: str) -> str:
    """Returns where the agents' work begins. A run started from the branch itself answers for all of it."""
    outside = start
    if branch.is_named(repo.branch()):
        outside = repo.default_base() or start
    if outside == branch.tip:
        return outside
    return repo.merge_base(outside, branch.tip) or start


def notes_on_what_is_read(repo: Repo, feature: Feature) -> list[str]:
    """Returns a sentence for each thing in the user's checkout that the run does not go by."""
    notes = []
    if paths := _left_out(repo, feature):
        notes.append(f"The run reads what is committed, so not your changes to {listed(paths)}.")
    base = repo.default_base()
    if base and _settings_differ(repo, base, "HEAD"):
        name = repo.run("rev-parse", "--abbrev-ref", base)
        notes.append(f"The settings of {name} apply, as on a pull request. Yours only add commands that it lacks.")
    return notes


def _left_out(repo: Repo, feature: Feature) -> list[str]:
    """Returns the uncommitted files that the user may expect the run to use."""
    listing = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = [entry[3:] for entry in repo.run(*listing, "--", ".morph", feature.path).split("\0") if entry]
    own = [path for path in paths if path.startswith(f"{feature.path}/")]
    on_disk = ProjectFiles(repo.root, repo).tree.read(own, DOCUMENT_BYTES) if own else {}
    differing = [path for path in own if path not in on_disk or on_disk[path].id != feature.blobs.get(path)]
    locator = Locator(Settings())
    elsewhere = [path for path in paths if path not in own and not locator.top_of(path) and path != MEMORY]
    return [*elsewhere, *differing]


def trust_in(repo: Repo, login: str | None, settings: Settings) -> Trust:
    if login:
        for trust in everyone(author_events(repo), settings, now()):
            if trust.person.login.lower() == login.lower():
                return trust
    return Trust(GHOST, Level.LOW)


def _with_uncommitted(repo: Repo, feature: Feature, tip: str) -> str:
    tree = ProjectFiles(repo.root, repo).tree
    blobs = tree.read(tree.files(feature.path), SECRET_SCAN_BYTES).values()
    files = {blob.path: writing.stored(repo, blob.data) for blob in blobs if blob.data and blob.kind is FileKind.FILE}
    commit = writing.commit(repo, writing.edited(repo, tip, files), f"Propose {feature.name}\n", tip)
    for finding in read_change(repo, tip, commit, Settings()).findings:
        if finding.is_error and finding.rule == SECRET.id:
            raise FileError(finding.path, finding.line, f"{finding.message} {finding.fix}")
    return commit

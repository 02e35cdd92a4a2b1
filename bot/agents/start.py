"""Where a run starts: its rules, its feature, and the branch as earlier runs and people left it."""

from bot.agents.commits.branch import Branch, branch_name
from bot.agents.records import now
from bot.agents.team.prompts import Prompts
from bot.agents.team.roles import TEAM_PATH, Agent, Preset, load_team
from bot.agents.workshop import Rules
from bot.check.change import read_change
from bot.check.feature_status import ProjectFiles
from bot.check.features import find_feature, require_order
from bot.config.load import load_settings
from bot.config.settings import Settings
from bot.git import writing
from bot.git.repo import Repo
from bot.insights.lessons import MEMORY
from bot.ledger.local import author_events
from bot.model.errors import FileError, UsageError
from bot.model.features import Feature
from bot.model.files import FileKind
from bot.model.limits import DOCUMENT_BYTES, SECRET_SCAN_BYTES
from bot.model.people import GHOST, Level
from bot.model.rules.security import SECRET
from bot.model.trust import Trust
from bot.model.wording import listed
from bot.policy.trust.levels import everyone
from bot.specs.places import Locator

_GIVEN_COMMAND = "command"


def read_rules(repo: Repo, commit: str, agent: str | None, command: str | None, seconds: float) -> Rules:
    tree = repo.tree(commit)
    settings, team = load_settings(tree), load_team(tree)
    if agent is not None and command is not None:
        raise UsageError("Give --agent or --agent-command, not both.")
    if command and command.strip():
        team, agent = team.with_changes(agents={**team.agents, _GIVEN_COMMAND: Agent(command=command)}), _GIVEN_COMMAND
    if not (name := agent or (command is None and team.default)):
        raise UsageError(
            f"Name the agent with --agent ({listed(Preset, 'or')}) or --agent-command, or commit one in {TEAM_PATH}."
        )
    team.agent(name)
    return Rules(tree, settings, team, Prompts(tree), name, seconds)


def locate(repo: Repo, name: str, start: str) -> Feature:
    """In the commit where the run starts, else on its branch, else among the uncommitted files."""
    try:
        return find_feature(repo.tree(start), name)
    except UsageError:
        if earlier := repo.find(f"refs/heads/{branch_name(name)}"):
            return find_feature(repo.tree(earlier), name)
        return find_feature(ProjectFiles(repo.root, repo).tree, name)


def catch_up(repo: Repo, branch: Branch, feature: Feature, start: str) -> Feature:
    """Takes in the starting commit if it is simply ahead or has changed the feature. Returns the feature at the tip."""
    fork = (repo.merge_base(branch.tip, start) or repo.empty_tree) if branch.tip else ""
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
    """Where the agents' work begins. A run started from the branch itself answers for all of it."""
    outside = (repo.default_base() or start) if branch.is_named(repo.branch()) else start
    return outside if outside == branch.tip else repo.merge_base(outside, branch.tip) or start


def left_out(repo: Repo, feature: Feature) -> list[str]:
    """Uncommitted files that the user may expect the run to use."""
    listing = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = [entry[3:] for entry in repo.run(*listing, "--", ".morph", feature.path).split("\0") if entry]
    own = [path for path in paths if path.startswith(f"{feature.path}/")]
    on_disk = ProjectFiles(repo.root, repo).tree.read(own, DOCUMENT_BYTES) if own else {}
    differing = [path for path in own if path not in on_disk or on_disk[path].id != feature.blobs.get(path)]
    locator = Locator(Settings())
    elsewhere = [path for path in paths if path not in own and not locator.top_of(path) and path != MEMORY]
    return [*elsewhere, *differing]


def trust_in(repo: Repo, login: str | None, settings: Settings) -> Trust:
    for trust in everyone(author_events(repo), settings, now()) if login else []:
        if trust.person.login.lower() == str(login).lower():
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

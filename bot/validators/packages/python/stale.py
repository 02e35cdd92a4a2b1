"""Finds where a Python lock file disagrees with its manifest. What fails the tool's own check is an error."""

import hashlib
import json
import posixpath
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, canonicalize_version

from bot.model.findings import Finding
from bot.model.rules.packages import STALE_LOCK
from bot.validators.packages.documents import Table
from bot.validators.packages.folders import folder_within, is_member
from bot.validators.packages.python.locks import PythonLock, UvProject, UvRequirement, UvWorkspace
from bot.validators.packages.python.manifests import ALWAYS, BUILD, PythonManifest, Want
from bot.validators.packages.ranges import python_range, rules_out

_PYTHONS = [f"3.{minor}.{patch}" for minor in range(6, 25) for patch in (0, 99)]
_POETRY_PROJECT_KEYS = ("requires-python", "dependencies", "optional-dependencies")
_POETRY_FIRST_KEYS = ("dependencies", "source", "extras", "dev-dependencies")


@dataclass(frozen=True)
class _Difference:
    line: int
    problem: str
    """Completes a sentence that starts with the lock file's path."""
    content: str


def stale_findings(
    manifest: PythonManifest, lock_path: str, lock: PythonLock, manifests: Mapping[str, PythonManifest]
) -> Iterator[Finding]:
    if lock.uv is None:
        differences = [*_unsatisfied_wants(manifest, lock)] or [*_poetry_hash_difference(manifest, lock)]
    else:
        differences = []
        if project := lock.uv.projects.get(folder_within(manifest.path, lock_path)):
            differences += _uv_requirements(manifest, project, lock)
            differences += _uv_empty_groups(manifest, project)
            differences += _uv_name_and_version(manifest, project)
        if posixpath.dirname(manifest.path) == posixpath.dirname(lock_path):
            differences += _uv_workspace(manifest, lock.uv, manifests)
    fix = f"Run `{lock.install}` and commit `{lock_path}`."
    for difference in differences:
        message = f"`{lock_path}` {difference.problem}"
        yield STALE_LOCK.finding(manifest.path, difference.line, message, fingerprint=difference.content, fix=fix)


def _wants_to_lock(manifest: PythonManifest) -> list[Want]:
    return [want for want in manifest.wants if want.group != BUILD and want.name != manifest.name]


def _about(want: Want, manifest: PythonManifest, problem: str) -> _Difference:
    return _Difference(manifest.line_of(want.place), problem, f"{want.name} {want.constraint}")


def _unsatisfied_wants(manifest: PythonManifest, lock: PythonLock) -> Iterator[_Difference]:
    for want in _wants_to_lock(manifest):
        if problem := _unsatisfied(want, lock):
            yield _about(want, manifest, problem)


def _unsatisfied(want: Want, lock: PythonLock) -> str | None:
    # A marker may rule a requirement out on every platform that was locked for, and PDM locks only chosen groups.
    if want.marker or (lock.install == "pdm lock" and want.group != ALWAYS):
        return None
    # Poetry before 2.3 does not read `[dependency-groups]`. Its hash tells whether a later one has locked them.
    if lock.install == "poetry lock" and want.is_standard and want.group.startswith("group"):
        return None
    if want.name not in lock.versions:
        return f"lacks `{want.name}`."
    versions = lock.versions[want.name]
    if all(rules_out(python_range(want.constraint), version) for version in versions):
        return f"holds `{want.name}` {versions[0]}, but this manifest asks for `{want.constraint}`."
    return None


def _poetry_hash_difference(manifest: PythonManifest, lock: PythonLock) -> Iterator[_Difference]:
    if not lock.content_hash:
        return
    data = tomllib.loads(manifest.file.text)
    # Poetry hashes `[project]` since 2.0, and `[dependency-groups]` since 2.3.
    readings = [data]
    if lock.poetry_version < (2, 3):
        readings.append(data | {"dependency-groups": {}})
    if lock.poetry_version < (2,):
        readings.append(data | {"dependency-groups": {}, "project": {}})
    if lock.content_hash not in map(_poetry_hash, readings):
        problem = "was made for other dependencies, sources or Python versions: its `content-hash` differs."
        yield _Difference(manifest.line_of("dependencies"), problem, "content-hash")


def _poetry_hash(pyproject: Table) -> str:
    project, poetry = pyproject.get("project", {}), pyproject.get("tool", {}).get("poetry", {})
    standard = {
        "project": {key: project[key] for key in _POETRY_PROJECT_KEYS if key in project},
        "dependency-groups": pyproject.get("dependency-groups"),
    }
    content = {key: table for key, table in standard.items() if table}
    own = {key: poetry[key] for key in (*_POETRY_FIRST_KEYS, "group") if key in poetry}
    if content:
        content["tool"] = {"poetry": own}
    else:
        content = dict.fromkeys(_POETRY_FIRST_KEYS) | own
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def _uv_requirements(manifest: PythonManifest, project: UvProject, lock: PythonLock) -> Iterator[_Difference]:
    wants = [want for want in _wants_to_lock(manifest) if want.is_standard]
    recorded = defaultdict(list)
    for requirement in project.requirements:
        recorded[requirement.name].append(requirement)
    for want in wants:
        if problem := _unrecorded(want, recorded.get(want.name, []), lock):
            yield _about(want, manifest, problem)
    if not {"dependencies", "optional-dependencies"} & set(manifest.project.get("dynamic", ())) and manifest.project:
        for name in sorted(recorded.keys() - {manifest.name, *(want.name for want in wants)}):
            yield _Difference(1, f"still has `{name}`, which this manifest no longer lists.", f"{name} removed")


def _uv_empty_groups(manifest: PythonManifest, project: UvProject) -> Iterator[_Difference]:
    """A group with requirements is checked through them, but uv records an empty one too."""
    if project.groups is None:
        return
    for name, requirements in tomllib.loads(manifest.file.text).get("dependency-groups", {}).items():
        if not requirements and canonicalize_name(name) not in project.groups:
            yield _Difference(manifest.line_of(name), f"lacks the group `{name}`.", f"group {name}")


def _unrecorded(want: Want, recorded: Sequence[UvRequirement], lock: PythonLock) -> str | None:
    """`uv sync --locked` fails on any difference from what it recorded."""
    in_group = [requirement for requirement in recorded if want.group in requirement.groups]
    if not in_group:
        if "python" in want.marker:  # uv leaves out what no supported Python needs.
            return None
        return f"lacks `{want.name}` in the {want.group}." if want.group else f"lacks `{want.name}`."
    if not any(requirement.extras == want.extras for requirement in in_group):
        return f"was made for other extras of `{want.name}`."
    constraints = [requirement.constraint for requirement in in_group]
    if python_range(want.constraint) in map(python_range, constraints):
        return None
    # A workspace member or another source is recorded without its constraint.
    if any(requirement.has_own_source for requirement in in_group):
        return _unsatisfied(want, lock) if want.name in lock.versions else None
    return f"was made for `{want.name}{constraints[0]}`, but this manifest asks for `{want.constraint or '*'}`."


def _uv_name_and_version(manifest: PythonManifest, project: UvProject) -> Iterator[_Difference]:
    version = str(manifest.project.get("version", ""))
    if manifest.name and manifest.name != project.name:
        yield _Difference(manifest.line_of("name"), f"knows this project as `{project.name}`.", f"name {manifest.name}")
    elif version and project.version and canonicalize_version(version) != canonicalize_version(project.version):
        problem = f"has version {project.version} of this project, which is now at {version}."
        yield _Difference(manifest.line_of("version"), problem, f"version {version}")


def _uv_workspace(
    root: PythonManifest, workspace: UvWorkspace, manifests: Mapping[str, PythonManifest]
) -> Iterator[_Difference]:
    for key, recorded in workspace.limits.items():
        locked = {(limit.name, python_range(limit.constraint)) for limit in recorded}
        differing = {name for name, _ in locked ^ _limits(root.uv.get(key, ()))}
        # A package with a source of its own is recorded without its constraint.
        if differing - {limit.name for limit in recorded if limit.has_own_source}:
            yield _Difference(root.line_of(key), f"was made with other `{key}`.", f"{key} {root.uv.get(key)}")

    members = _members(root, manifests)
    for member in members:
        folder = folder_within(member.path, root.path)
        if folder not in workspace.projects:
            yield _Difference(root.line_of("members"), f"lacks the member `{folder or '.'}`.", f"member {folder}")

    pythons = [member.project["requires-python"] for member in members if "requires-python" in member.project]
    if pythons and workspace.python and _python_span(pythons) != _python_span([workspace.python]):
        problem = f"was made for Python `{workspace.python}`, which `requires-python` no longer says."
        yield _Difference(root.line_of("requires-python"), problem, f"python {pythons}")


def _limits(requirements: Sequence[object]) -> set[tuple[str, object]]:
    limits: set[tuple[str, object]] = set()
    for text in requirements:
        try:
            requirement = Requirement(str(text))
        except InvalidRequirement:
            continue
        limits.add((canonicalize_name(requirement.name), python_range(str(requirement.specifier))))
    return limits


def _members(root: PythonManifest, manifests: Mapping[str, PythonManifest]) -> list[PythonManifest]:
    workspace = root.uv.get("workspace", {})
    globs = [*map(str, workspace.get("members", ())), *(f"!{glob}" for glob in workspace.get("exclude", ()))]
    below = posixpath.join(posixpath.dirname(root.path), "")
    members = []
    for path, manifest in manifests.items():
        is_project = bool(manifest.name) and manifest.uv.get("managed", True)
        is_listed = path.startswith(below) and is_member(folder_within(path, root.path), globs)
        if is_project and (manifest is root or is_listed):
            members.append(manifest)
    return members


def _python_span(constraints: Sequence[object]) -> list[str]:
    """Returns the lowest and highest Python that all allow. uv respells constraints, so their text tells nothing."""
    ranges = [python_range(str(constraint)) for constraint in constraints]
    allowed = [python for python in _PYTHONS if not any(rules_out(span, python) for span in ranges)]
    return allowed[:1] + allowed[-1:]

"""The files that steer a deployment whatever they are called. Their content gives them away."""

import re
from collections.abc import Sequence

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.files import FileChange, Tree, read_available, text_of
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex

_DATA_FILE = regex(r"\.(?:ya?ml|json|jsonnet|libsonnet|template)(?:\.\w+)?$", re.IGNORECASE)
_PROGRAM = regex(r"\.(?:py|[cm]?[jt]s|go|java|cs)$")
_IMPORTS_INFRASTRUCTURE = regex(
    r"""
      ^(?:from|import)\ (?:aws_cdk|cdktf|cdk8s|pulumi|troposphere|software\.amazon\.awscdk|com\.pulumi)(?:\b|_)
    | ^using\ (?:Amazon\.CDK|Pulumi)\b
    | (?:from\ |require\()["'](?:aws-cdk-lib|@aws-cdk/|cdktf|cdk8s|@pulumi/)
    | "github\.com/(?:aws/aws-cdk-go|pulumi/pulumi)
    """,
    re.VERBOSE | re.MULTILINE,
)


def _key(name: str, value: str = "") -> re.Pattern[str]:
    """Compiles a pattern for a key in YAML or JSON. No parser is used, because templates are neither."""
    return regex(rf"""(?:^[ \t-]*|[{{,][ \t]*)["']?(?:{name})["']?[ \t]*:[ \t]*["']?{value}""", re.MULTILINE)


# A file is of a kind when it has all of that kind's keys.
_KINDS = (
    ("is a cluster manifest", (_key("apiVersion"), _key("kind"))),
    ("is infrastructure code", (_key("Resources"), _key("Type", "AWS::"))),
    ("is infrastructure code", (_key(r"\$schema", r"https?://schema\.management\.azure\.com/"),)),
    ("is infrastructure code", (_key("hosts"), _key("tasks|roles"))),
    ("builds or runs a container", (_key("services"), _key("image"))),
    ("is a schema", (_key("openapi|swagger|asyncapi", r"\d"), _key("info"))),
)


def steering_by_content(files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> dict[str, str]:
    """Returns how each such file steers, in words that follow its path. Either side of the change is enough."""
    kinds = PathKinds(settings)
    candidates = [file for file in files if any(_may_steer(path, kinds) for path in file.paths)]
    # A change with more files than this needs a person anyway.
    candidates = candidates[: settings.merge.max_files]
    old = read_available(before, [file.before.path for file in candidates if file.before], SOURCE_BYTES)
    new = read_available(after, [file.after.path for file in candidates if file.after], SOURCE_BYTES)
    reasons = {}
    for blob in (*old.values(), *new.values()):
        if blob.data and (reason := how_it_steers(blob.path, text_of(blob.data))):
            reasons[blob.path] = reason
    return reasons


def how_it_steers(path: str, text: str) -> str | None:
    if _PROGRAM.search(path):
        return "is infrastructure code" if _IMPORTS_INFRASTRUCTURE.search(text) else None
    for reason, keys in _KINDS:
        if all(key.search(text) for key in keys):
            return reason
    return None


def _may_steer(path: str, kinds: PathKinds) -> bool:
    """A manifest among the tests is their input, and is deployed nowhere."""
    if not (_DATA_FILE.search(path) or _PROGRAM.search(path)):
        return False
    return not (kinds.is_test(path) or kinds.is_doc(path) or kinds.is_lock(path) or kinds.is_manifest(path))

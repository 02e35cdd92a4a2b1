"""Other linters' SARIF 2.1.0, as findings."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any
from urllib.parse import unquote

from bot.check.reports.added_lines import RUNNER_WORKSPACE
from bot.check.reports.archives import DAMAGE, Budget, damaged, files_in
from bot.check.reports.dialects import shown
from bot.model.errors import FileError
from bot.model.files import text_of
from bot.model.findings import NO_LINE, Finding, Severity, digest_of
from bot.model.limits import MB
from bot.model.rules import RULES

SARIF_BYTES = 50 * MB
"""Lower than the limit for test reports, because JSON is parsed in one piece."""

Json = dict[str, Any]

_OWN_NAMES = {"custom", *(rule.partition("/")[0] for rule in RULES)}
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING, "note": Severity.WARNING, "none": None}


def sarif_findings(name: str, file: IO[bytes]) -> tuple[Finding, ...]:
    """Returns the results in a SARIF file or a zip of them, less those that are suppressed or in the baseline."""
    findings: list[Finding] = []
    logs = 0
    for inner, stream in files_in(name, file, (".sarif", ".json"), Budget()):
        log = _load(inner, stream)
        if isinstance(log, dict) and "runs" in log:
            logs += 1
            findings += _findings(inner, log)
        elif ".sarif" in posixpath.basename(inner).lower():
            raise FileError(inner, None, "This is JSON but not SARIF. Ask the linter for SARIF 2.1.0.")
    if not logs:
        raise FileError(name, None, "The SARIF is missing from this artifact. Upload the linter's `.sarif` file.")
    return tuple(_numbered(findings))


def _load(name: str, stream: IO[bytes]) -> object:
    try:
        data = stream.read(SARIF_BYTES + 1)
    except DAMAGE:
        raise damaged(name) from None
    if len(data) > SARIF_BYTES:
        raise FileError(name, None, f"The SARIF is larger than {SARIF_BYTES // MB} MB. Lint fewer files in each job.")
    if not text_of(data).strip():
        raise FileError(name, None, "The SARIF is empty: the file has no content. Run the job again.")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise FileError(name, line, "The SARIF is cut off or garbled. Run the job again.") from None


def _findings(name: str, log: Json) -> list[Finding]:
    try:
        if not log["version"].startswith("2."):
            raise FileError(name, None, "morph reads only SARIF 2.1.0. Ask the linter for that version.")
        if not all(map(_finished, log["runs"])):
            raise FileError(name, None, "The linter did not finish, so its results are cut off. Look in the job's log.")
        return [finding for run in log["runs"] for finding in _Run(name, run).findings()]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise FileError(name, None, "This is not valid SARIF 2.1.0. Check the linter's output format.") from None


def _finished(run: Json) -> bool:
    # Some linters call any run with results unsuccessful, so only a failure with nothing to show counts.
    failed = any(call.get("executionSuccessful") is False for call in run.get("invocations") or ())
    return bool(run.get("results")) or (run.get("results") is not None and not failed)


def _numbered(findings: list[Finding]) -> Iterator[Finding]:
    """Tells equal findings apart, so that waiving one waives no other. Matrix jobs' repeats count once."""
    seen: Counter[str] = Counter()
    for finding in sorted(dict.fromkeys(findings), key=lambda finding: (finding.path, finding.line)):
        seen[finding.digest] += 1
        yield replace(finding, fingerprint=digest_of(finding.fingerprint, seen[finding.digest]))


class _Run:
    def __init__(self, name: str, run: Json) -> None:
        self._name, self._run = name, run
        self._driver = run["tool"]["driver"]
        tool = re.sub(r"\W+", "-", self._driver["name"].lower()).strip("-")
        self._tool = f"{tool}-sarif" if tool in _OWN_NAMES else tool
        components = (self._driver, *(run["tool"].get("extensions") or ()))
        self._rules = {rule.get("id"): rule for component in components for rule in component.get("rules") or ()}

    def findings(self) -> Iterator[Finding]:
        for result in filter(_stands, self._run["results"]):
            rule_id = self._rule_id(result)
            rule = self._rules.get(rule_id, {})
            level = result.get("level") or rule.get("defaultConfiguration", {}).get("level") or "warning"
            if severity := _SEVERITIES[level]:
                place = (result.get("locations") or [{}])[0].get("physicalLocation") or {}
                region, message = place.get("region") or {}, _message(result["message"], rule) or rule_id
                snippet = region.get("snippet", {}).get("text", "")
                yield Finding(
                    f"{self._tool}/{str(rule_id).removeprefix(self._tool + '/')}",
                    severity,
                    self._path(place.get("artifactLocation") or {}),
                    NO_LINE if _is_whole_file(region) else max(1, int(region["startLine"])),
                    message,
                    f"Follow {self._tool}'s advice for this rule, or suppress the result in its own way.",
                    digest_of(message, "".join(snippet.split())),
                )

    def _rule_id(self, result: Json) -> str:
        reference = result.get("rule", {})
        index = result.get("ruleIndex", reference.get("index", -1))
        return str(
            result.get("ruleId")
            or reference.get("id")
            or (self._driver["rules"][index]["id"] if index >= 0 else "result")
        )

    def _path(self, location: Json) -> str:
        if "uri" not in location and location.get("index", -1) >= 0:
            location = self._run["artifacts"][location["index"]].get("location", {})
        if not (uri := location.get("uri")):
            return self._name
        path = _local(uri)
        base = self._run.get("originalUriBaseIds", {}).get(location.get("uriBaseId"), {}).get("uri", "")
        # A base outside any runner's workspace is the repository's root on some other machine.
        if base and (RUNNER_WORKSPACE.match(_local(base)) or not base.startswith(("file:", "/"))):
            path = posixpath.join(_local(base), path)
        return RUNNER_WORKSPACE.sub("", posixpath.normpath(path))


def _is_whole_file(region: Json) -> bool:
    """Some scanners, such as Trivy, mark a whole file with an empty region at its very start."""
    corners = [region.get(name) for name in ("startLine", "startColumn", "endLine", "endColumn")]
    return "startLine" not in region or corners == [1, 1, 1, 1]


def _local(uri: str) -> str:
    return unquote(re.sub(r"^file:(?://)?", "", uri)).replace("\\", "/")


def _stands(result: Json) -> bool:
    statuses = {suppression.get("status", "accepted") for suppression in result.get("suppressions") or ()}
    return (
        statuses != {"accepted"}
        and result.get("kind", "fail") in ("fail", "open", "review")
        and result.get("baselineState") not in ("unchanged", "absent")
    )


def _message(message: Json, rule: Json) -> str:
    text = message.get("text") or rule.get("messageStrings", {}).get(message.get("id"), {}).get("text", "")
    if arguments := {str(index): str(value) for index, value in enumerate(message.get("arguments") or ())}:
        text = re.sub(r"\{(\d+)\}", lambda match: arguments.get(match[1], match[0])[:200], text[:2_000])
    return " ".join(shown(text).split())

"""Reads the report that `morph prove` wrote in CI. That job ran the pull request's code, so it is not trusted."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import IO

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bot.check.functions import ChangedFunction
from bot.check.reports.archives import DAMAGE, Budget, damaged, files_in
from bot.model.errors import FileError
from bot.model.evidence.proof import MOST_FUNCTIONS, REASONS, FunctionProof, Proof
from bot.model.files import text_of
from bot.model.limits import MB

PROOF_BYTES = 1 * MB
_STRENGTH = {None: 0, False: 1, True: 2}
_NOT_LISTED = "the report does not list it"
_NO_REASON = "the report gives no reason that morph knows"


class _ReportedFunction(BaseModel):
    model_config = ConfigDict(strict=True)

    path: str
    name: str
    tested: bool | None
    reason: str = ""


class _ProofReport(BaseModel):
    model_config = ConfigDict(strict=True)

    commits: list[str] = Field(max_length=2)
    fails_without_change: bool | None
    reason: str = ""
    functions: list[_ReportedFunction] = Field(max_length=MOST_FUNCTIONS)


def read_proof(name: str, file: IO[bytes], head: str, changed: Sequence[ChangedFunction]) -> Proof:
    """Takes only the answers from the report. The functions, their lines and all the words are morph's own."""
    report = _load(name, file)
    if head not in report.commits:
        raise FileError(name, None, "The report of `morph prove` is for another commit. Run it on the head.")
    answers: dict[tuple[str, str], deque[_ReportedFunction]] = defaultdict(deque)
    for answer in report.functions:
        answers[answer.path, answer.name].append(answer)
    functions = []
    for function in changed[:MOST_FUNCTIONS]:
        # Overloads share a name, and are listed in the order of their file.
        if listed := answers[function.path, function.name]:
            answer = listed.popleft()
            tested, reason = answer.tested, _known_reason(answer.tested, answer.reason)
        else:
            tested, reason = None, _NOT_LISTED
        functions.append(FunctionProof(function.path, function.name, function.line, tested, reason))
    reason = _known_reason(report.fails_without_change, report.reason)
    return Proof(report.fails_without_change, reason, tuple(functions), left_out=len(changed) - len(functions))


def merged_proofs(proofs: Sequence[Proof]) -> Proof:
    """Joins several jobs' answers about one change. What the tests of any job notice is noticed."""
    strongest = max(proofs, key=lambda proof: _STRENGTH[proof.fails_without_change])
    functions = []
    for answers in zip(*(proof.functions for proof in proofs), strict=True):
        functions.append(max(answers, key=lambda answer: _STRENGTH[answer.tested]))
    return replace(strongest, functions=tuple(functions))


def _known_reason(answer: bool | None, reason: str) -> str:
    if answer is not None:
        return ""
    return reason if reason in REASONS else _NO_REASON


def _load(name: str, file: IO[bytes]) -> _ProofReport:
    try:
        first_two = islice(files_in(name, file, (".json",), Budget()), 2)
        contents = [stream.read(PROOF_BYTES + 1) for _, stream in first_two]
    except DAMAGE:
        raise damaged(name) from None
    if len(contents) != 1:
        raise FileError(name, None, "The artifact must hold one JSON file, the report of `morph prove`.")
    if len(contents[0]) > PROOF_BYTES:
        raise FileError(name, None, f"The report of `morph prove` is larger than {PROOF_BYTES // MB} MB.")
    try:
        return _ProofReport.model_validate_json(text_of(contents[0]))
    except ValidationError:
        problem = "The report of `morph prove` is cut off or garbled. Write it with `morph prove --format json`."
        raise FileError(name, None, problem) from None

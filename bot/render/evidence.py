"""Words for the evidence that a change is tested: its coverage, and what `morph prove` found."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import NO_SOURCE, FunctionProof, Proof
from bot.model.wording import counted, listed, percent
from bot.render.escape import code, plain, prose

Link = Callable[[str, int, int], str | None]
"""Returns the address of a file's lines, given its path and the first and last of them."""

_SHOWN = 8


def evidence_markdown(coverage: ChangeCoverage | None, proof: Proof | None, link: Link | None = None) -> list[str]:
    """Returns one line of inline Markdown for each thing that there is to say."""

    def place(label: str, path: str, first: int, last: int) -> str:
        address = link(path, first, last) if link else None
        return f"[{code(label)}]({address})" if address else code(label)

    return _Sentences(place, prose).about(coverage, proof)


def evidence_text(coverage: ChangeCoverage | None, proof: Proof | None) -> list[str]:
    """Returns the same lines for a terminal or an agent."""

    def place(label: str, path: str, first: int, _last: int) -> str:
        return label if label.startswith(path) else f"{label} ({path}:{first})"

    return [plain(line) for line in _Sentences(place, str).about(coverage, proof)]


def proof_text(proof: Proof) -> str:
    """Returns a row for each function, and then the summary."""
    words = {True: "tested", False: "NOT TESTED", None: "cannot tell"}
    rows = [
        plain(f"{words[function.tested]:<12} {function.path}:{function.line}  {function.name}")
        for function in proof.functions
    ]
    return "\n".join([*rows, "", *evidence_text(None, proof)]).strip()


def coverage_json(coverage: ChangeCoverage | None) -> dict[str, Any]:
    """Returns the keys that coverage adds to a verdict. `problems` is there only when the counts may be wrong."""
    if coverage is None:
        return {"coverage": None}
    counts: dict[str, Any] = {"covered": coverage.covered, "missed": coverage.missed}
    if coverage.problems:
        counts["problems"] = list(coverage.problems)
    files = [asdict(file) for file in coverage.files]
    return {"coverage": counts, "coverage_files": files, "coverage_unmeasured": list(coverage.unmeasured)}


def proof_json(proof: Proof) -> dict[str, Any]:
    """Leaves out the reasons and counts that have nothing to say."""
    document: dict[str, Any] = {"fails_without_change": proof.fails_without_change, "functions": []}
    for function in proof.functions:
        document["functions"].append({key: value for key, value in asdict(function).items() if value != ""})
    details = {"reason": proof.reason, "left_out": proof.left_out, "problems": list(proof.problems)}
    return document | {key: value for key, value in details.items() if value}


class _Sentences:
    def __init__(self, place: Callable[[str, str, int, int], str], quote: Callable[[str], str]) -> None:
        """`place` writes a label for some lines of a file. `quote` makes a message safe to show."""
        self._place, self._quote = place, quote

    def about(self, coverage: ChangeCoverage | None, proof: Proof | None) -> list[str]:
        lines = []
        if coverage:
            lines.append(self._coverage(coverage))
        if proof and proof.problems:
            lines.append(self._quote(proof.problems[0]))
        elif proof:
            lines += [*self._functions(proof), *self._without_change(proof)]
        return lines

    def _coverage(self, coverage: ChangeCoverage) -> str:
        if coverage.problems:
            return f"Coverage is not known. {self._quote(coverage.problems[0])}"
        if coverage.share is None:
            sentences = ["The coverage reports measure none of the changed lines."]
        else:
            lines = counted(coverage.covered + coverage.missed, "changed line")
            # A share would claim too much while some of the changed code is in no report.
            share = "" if coverage.unmeasured else f" ({percent(coverage.share)})"
            sentences = [f"{coverage.covered:,} of {lines} ran in the tests{share}."]
        if coverage.missed:
            sentences.append(f"Not run: {_list(self._missed_places(coverage))}.")
        if coverage.unmeasured:
            files = [self._place(path, path, 1, 1) for path in coverage.unmeasured]
            sentences.append(f"In no coverage report: {_list(files)}.")
        return " ".join(sentences)

    def _missed_places(self, coverage: ChangeCoverage) -> list[str]:
        places = []
        for file in coverage.files:
            for first, last in file.missed_ranges:
                label = f"{file.path}:{first}" if first == last else f"{file.path}:{first}-{last}"
                places.append(self._place(label, file.path, first, last))
        return places

    def _functions(self, proof: Proof) -> list[str]:
        if not proof.functions:
            return []
        total = len(proof.functions) + proof.left_out
        verb = "is" if 1 in (total, len(proof.tested)) else "are"
        sentences = []
        if proof.tested or proof.untested:
            sentences.append(f"{len(proof.tested):,} of {counted(total, 'changed function')} {verb} tested.")
        if proof.untested:
            sentences.append(f"No test fails when the body of {self._names(proof.untested, 'or')} is removed.")
        for reason in list(dict.fromkeys(function.reason for function in proof.undecided))[:3]:
            names = self._names([function for function in proof.undecided if function.reason == reason], "and")
            sentences.append(f"Cannot tell for {names}: {self._quote(reason)}.")
        if proof.left_out:
            sentences.append(f"{counted(proof.left_out, 'more function')} could not be tried.")
        return [" ".join(sentences)]

    def _names(self, functions: Sequence[FunctionProof], last: str) -> str:
        names = [self._place(function.name, function.path, function.line, function.line) for function in functions]
        return listed(names, last, most=_SHOWN)

    def _without_change(self, proof: Proof) -> list[str]:
        if proof.fails_without_change:
            return ["The tests fail without this change."]
        if proof.fails_without_change is False:
            return ["The tests pass without this change too."]
        if proof.reason == NO_SOURCE:
            return ["No source file changes, so there is nothing to prove."]
        return [f"Cannot tell whether the tests fail without this change: {self._quote(proof.reason)}."]


def _list(items: Sequence[str]) -> str:
    return listed(items, most=_SHOWN)

"""Tests that a change skips or focuses. A skip that depends on the platform is no finding."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from bot.model.findings import Finding, Rule
from bot.model.regex import regex
from bot.model.rules.architecture import FOCUSED_TEST, SKIPPED_TEST
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import ComparedFile, named, report
from bot.validators.honesty.suites.reading.frameworks import CAPABILITY_CONDITION, FRAMEWORKS, PLATFORM_CONDITION
from bot.validators.honesty.suites.reading.outline import Piece, PieceKind, SuiteOutline
from bot.validators.honesty.syntax import field, text
from bot.validators.pairing import unpaired
from bot.validators.source import SourceFile

_MOST_NAMES_LOOKED_UP = 5
_TAKES_A_CONDITION = regex(r"if|unless|when|assume|xfail|fixme|test\.(?:skip|fail)|skip:", re.IGNORECASE)
_NAMES_ITS_CONDITION = regex(r"@[\w.]*(?:Dis|En)abled(?:On|For|In|If)")
_HOLDS_EVERYWHERE = regex(
    r"(?:not |!)?(?:true|false|\d)|.*(?:\bor|\|\|) true|sys\.version_info >=? \((?:2|3,?(?: [0-8])?\)).*"
    r"|\S+ !==? \W(?:plan9|sunos\d?|aix|none\w*|never|)\W",
    re.IGNORECASE,
)
_NAMES_EVERY_PLATFORM = regex(r"(?=.*linux)(?=.*\bwin)(?=.*(?:mac|darwin))", re.IGNORECASE)
_NEVER_SKIPS = regex(r"(?:assumeTrue true|\S*(?:assumeFalse|skip_?if) false)$", re.IGNORECASE)
_MEANS_CI = regex(r"\b(?:CI|GITHUB_ACTIONS|[iI]s_?CI)\b")
_HOLDERS = syntax.CALLS | syntax.kinds("pair annotation marker_annotation")
_BRANCHES = syntax.HANDLERS | syntax.kinds(
    "if_statement elif_clause conditional_expression ternary_expression expression_case"
)


@dataclass(frozen=True, slots=True)
class _Mark:
    rule: Rule
    edit: ComparedFile
    node: Node
    written: str
    subject: str
    condition: str | None


def skipped_and_focused(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    suspects = [edit for edit in edits if edit.is_test and edit.language in FRAMEWORKS]
    new = [mark for edit in suspects for mark in _marks(edit, edit.after)]
    old = [mark for edit in suspects for mark in _marks(edit, edit.before)] if new else []
    brought, _ = unpaired(
        new,
        old,
        lambda mark: (mark.edit.path, mark.written, mark.subject, mark.condition),
        lambda mark: (mark.written, mark.subject),
        lambda mark: (mark.edit.path, mark.rule, mark.subject, mark.condition),
        # A test that was renamed keeps its mark. If the old name is still there, the mark has moved to another test.
        lambda mark: (mark.edit.path, mark.written, _is_on_both_sides(mark) and id(mark)),
    )
    for mark in brought:
        if mark.rule is SKIPPED_TEST and _is_guard(mark):
            continue
        verb = "focuses" if mark.rule is FOCUSED_TEST else "skips"
        subject = named(mark.subject) if mark.subject else "tests"
        message = f"{named(mark.written)} {verb} {subject}."
        line = syntax.line_of(mark.node)
        start = mark.node.start_byte - mark.node.start_point[1]
        shown = mark.edit.after.data[start : start + 400].partition(b"\n")[0].decode(errors="replace")
        yield report(mark.rule, mark.edit.path, line, message, _line_naming(mark.edit.before, mark.subject), shown)


def _is_on_both_sides(mark: _Mark) -> bool:
    return all(_line_naming(side, mark.subject) or not mark.subject for side in (mark.edit.before, mark.edit.after))


def _line_naming(file: SourceFile, name: str) -> str:
    """Returns the first line that has this name as a whole word."""
    code = file.text
    start = code.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        if not re.search(r"\w", code[start - 1 : start] + code[end : end + 1]):
            return code[code.rfind("\n", 0, start) + 1 : end] + code[end : end + 200].partition("\n")[0]
        start = code.find(name, end)
    return ""


def _is_guard(mark: _Mark) -> bool:
    """A new test may say under which conditions it runs. An existing one may only depend on the platform."""
    condition = mark.condition
    if _NEVER_SKIPS.match(f"{mark.written} {condition}"):
        return True
    if condition is None or _HOLDS_EVERYWHERE.fullmatch(condition) or _MEANS_CI.search(condition):
        return False
    if _NAMES_EVERY_PLATFORM.match(condition) and not re.search(r"Enabled|Unless|!|not ", condition + mark.written):
        return False
    if not mark.edit.before.data or (mark.subject and mark.subject not in mark.edit.before.text):
        return True
    lacks_module = "skipif" in mark.written.lower() and re.fullmatch(r"\w+ is None|not [a-z_]+", condition)
    lacks_feature = re.fullmatch(r"[A-Z][a-z]\w*|is_\w+\d", condition)  # As in `Activity ? it : it.skip`.
    if lacks_module or lacks_feature:
        return True
    explained = _with_definitions(condition, mark.edit.after)
    return bool(PLATFORM_CONDITION.search(explained) or CAPABILITY_CONDITION.search(explained))


def _with_definitions(condition: str, file: SourceFile) -> str:
    """Returns a condition, followed by the values that the file gives to the variables in it."""
    names = [token for token in lexing.tokens(condition) if token.isidentifier()][:_MOST_NAMES_LOOKED_UP]
    values = [value for name in names for value in re.findall(rf"\b{name} :?= (.*)", file.text)[:1]]
    return " ".join([condition, *values])


def _marks(edit: ComparedFile, file: SourceFile) -> Iterator[_Mark]:
    if file.language not in FRAMEWORKS:
        return
    frameworks, outline = FRAMEWORKS[file.language], None
    for rule, pattern in ((SKIPPED_TEST, frameworks.skip), (FOCUSED_TEST, frameworks.focus)):
        for match in pattern.finditer(file.data) if pattern else ():
            node = syntax.node_at(file, match.start())
            is_import = syntax.enclosing(node, ("import_declaration", "import_from_statement")) is not None
            if node.start_byte != match.start() or is_import or not syntax.is_code_at(file, match.start()):
                continue
            owner = syntax.enclosing(node, syntax.CLASSES)
            if match[0].startswith(b"__test__") and owner and "def test" not in text(owner):
                continue
            outline = outline or SuiteOutline(file)
            written = re.sub(r"""[\s(."'`=]+$""", "", match[0].decode())
            yield _Mark(rule, edit, node, written, _subject(node, outline.pieces), _condition(node, written))


def _subject(node: Node, pieces: Sequence[Piece]) -> str:
    """Returns the name of the test, or else of the class or the suite, that a mark is on."""
    index = bisect_left(pieces, node.end_byte, key=lambda piece: piece.node.end_byte)
    for piece in pieces[index : index + 1]:
        # A mark in a helper is for the tests that use it. One on a function is for that function.
        is_marked = piece.is_test or (piece.kind is PieceKind.HELPER and node.end_byte <= piece.body.start_byte)
        if piece.whole.start_byte <= node.start_byte and is_marked:
            return piece.name
    holder = syntax.enclosing(node, {*syntax.CLASSES, "decorated_definition", "call_expression"})
    if holder and holder.type == "call_expression":
        if not re.match(r"[xXP]?(?i:describe|context|suite|it|test)\b", text(holder)):
            return ""  # The text in `t.Skip("...")` is a reason, and not a title.
        if holder.parent and field(holder.parent, "function") == holder:  # `describe.skipIf(condition)("title")`
            holder = holder.parent
        titles = [part for part in syntax.parts(field(holder, "arguments")) if part.type in syntax.STRINGS]
        return text(titles[0]).strip("\"'`") if titles else ""
    return text(field(field(holder, "definition") or holder, "name")) if holder else ""


def _condition(node: Node, written: str) -> str | None:
    """Returns the condition under which a mark applies, or None if it always does."""
    if node.parent and node.parent.type == "decorator":  # The mark starts at the `@`, outside of the call.
        node = syntax.chain(node.parent.named_children[0])[0].node.child(0) or node
    holder = syntax.enclosing(node, _HOLDERS)
    if holder and _NAMES_ITS_CONDITION.match(written):
        return text(holder)
    attribute = syntax.enclosing(node, ("attribute",)) if written == "Skip" else None
    if attribute and (condition := re.search(r"Skip(?:Unless|When) = ([^,]*)", text(attribute))):
        return condition[1]
    if holder and holder.type == "pair":
        value = field(holder, "value")
        return None if value is None or value.type in syntax.STRINGS else text(value)
    if holder and _TAKES_A_CONDITION.search(written) and holder.start_point[0] == node.start_point[0]:
        for argument in syntax.parts(field(holder, "arguments"))[: 2 if written.startswith("assume") else 1]:
            is_reason = argument.type in syntax.STRINGS and "skipif" not in written
            if not is_reason and not re.match(r"(?:reason|strict|raises|run)=", text(argument)):
                return (syntax.is_constant(argument) and _branch_around(node)) or text(argument)
    return _branch_around(node)


def _branch_around(node: Node) -> str | None:
    branch = syntax.enclosing(node, _BRANCHES | syntax.NAMED_FUNCTIONS)
    if branch is None or branch.type in syntax.NAMED_FUNCTIONS:
        return None
    condition = field(branch, "condition")
    if condition is None or "err" in text(condition):  # The cause is in what was tried, or in the reason given.
        return text(branch.prev_named_sibling) + text(branch)
    return text(syntax.bare(condition))

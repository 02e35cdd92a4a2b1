"""Authorization checks that a change removes from code that remains."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import REMOVED_GUARD
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import (
    ComparedFile,
    FileLine,
    all_lines,
    containing,
    matching,
    named,
    replaced_by,
    report,
)
from bot.validators.honesty.syntax import field, text
from bot.validators.pairing import unpaired
from bot.validators.source import SourceFile

_WHO = (
    r"(?:auth(?:enticat\w+|ori[sz]\w+|[nz])?|login|logged_?in"
    r"|admin|staff|superuser|roles?|perm(?:ission)?s?|owner(?:ship)?)"
)
_GUARD = regex(
    rf"""(?<![\w])(?:
    (?i:_?(?:require[sd]?|ensure|check|verify|assert|must_?be|needs?|enforce|with|only)_?(?:is_?|has_?|user_?|any_?)?
        (?:{_WHO}|access|jwt|api_?key|scopes?)\b)
    |(?i:\w*?{_WHO}_?(?:required|only|guard|middleware|check)\w*)|jwt_required|staff_member_required|user_passes_test
    |(?:Pre|Post)?[aA]uthorize(?:Async)?\b|[aA]uthenticated?\b|RolesAllowed|\w*Secured|UseGuards|(?<=@)Roles|UseAuthorization
    |[hH]as_?(?:[aA]ny_?)?(?:[rR]ole|[pP]erm|[aA]uthority|[aA]ccess)\w*|IsInRole|isUserInRole|IsAuthenticated\w*|IsAdminUser
    |(?<=Depends\()\w*(?:current|auth|admin|verify)\w*|verifyToken|authenticateToken|protectedProcedure|adminProcedure
    |(?<=["'`],\ )(?:auth|protect)(?=,)|(?<=,\ )(?:isAuthenticated|isLoggedIn)(?=,)
    |restrictTo|(?<=[ne]\.)BasicAuth(?=\()
    |(?:Err)?Not(?:Authori[sz]ed|Authenticated|Owner|Permitted)\w*|ErrPermission\w*|ErrAccessDenied|isAdmin(?=[,()])
    |(?i:(?:user_?)?can_?(?:edit|delete|access|view|manage|modify)\w*)(?=\(.*(?:[uU]ser|caller|actor|principal))
    |PermissionDenied|\w*Forbid(?:den)?(?:Error|Exception|Result|Response)?\b
    |(?!reject)\w*Unauthori[sz]ed\w*|AccessDenied\w*|PermissionError|SecurityException
    |(?:HTTP_40[13]_)?(?:FORBIDDEN|UNAUTHORIZED)|SC_FORBIDDEN|40[13]\b
    )""".encode(),
    re.VERBOSE,
)
_HINTS = (
    b"auth login log_in logged admin staff superuser role perm owner access jwt apikey api_key scope secur guard "
    b"depends can userid user_id verify protect restrict forbid 401 403 passes_test privilege"
).split()
_ASKS_WHO = regex(
    rb"(?i)^(?:\} else |el)?if\b.*(?:\b(?:is_?(?:admin|staff|superuser|owner|authenticated)|\.role(?!\(\);))\b"
    rb"|owner\w*(?:\(\))? !==? \S*(?:user|caller|actor)|user_?id !==? \S*(?:user|caller|actor)"
    rb"|\broles?(?: !=| not in|\.(?:includes|contains|equals)\()|!=.*\badmin\b|[\"']admin[\"'] not in)"
)
_SAYS_NO = regex(
    rb"""(?i)^(?:if .*)?(?:throw|raise|return)\b.*["'`](?:unauthori[sz]ed|forbidden|not authori[sz]ed"""
    rb"|(?:permission|access) denied|admins? only|insufficient (?:permission|privilege))"
)
_SHORT_CIRCUIT = regex(rb"(?i)\bfalse (?:&&|and)|(?:&&|and) false\b|\btrue (?:\|\||or)|(?:\|\||or) true\b")
_NAMES_A_ROLE = regex(rb"(?i)admin|role|staff|superuser|policy|permission_required|authority")
_ANY_USER = regex(rb"\[Authorize\]|@login_required|[iI]sAuthenticated\W*$|\.authenticated\(\)")
_SPEAKS_OF_RIGHTS = regex(
    rb"(?i)(?:permission(?!_classes|s\.Allow)|authori[sz]|access|policy|\bcan_?[a-z])\w*[(.](?!.*permitAll)"
)
_OPENS_TO_ALL = regex(rb"(?<=[\[ ,])AllowAnonymous\b|\.AllowAnonymous\(|@PermitAll|@Public\(\)|@login_not_required")
_REFUSES = regex(r"(?i)\b(?:return|throw|raise|abort\w*|next|redirect|deny|forbid\w*|40[134]|delete\w*)\b")
_REFUSES_IN_PLACE = regex(rb"return\b|throw\b|raise\b|[\w.(]*FORBIDDEN")
_CALLED_NAME = regex(rb"(\w+)\(")
_CHECKS_NO_ONE = regex(rb"(?i)^(?:[\w.]*(?:print|log)|console)[\w.]*\(|isAuthenticated\W*$")
_TURNS_AWAY = regex(r"(?i)\b(?:throw|raise|abort\w*|redirect|deny|forbid\w*|40[134]|delete\w*|remove\w*)\b")
_NO_GUARD = regex(rb"^(?:import|from|using|package|export \*|(?:const|let|var) .*require\()|Produces|ApiResponse")
_DECLARATIONS = syntax.NAMED_FUNCTIONS | syntax.CLASSES | syntax.kinds("decorated_definition constructor_declaration")
_DECLARES_A_NAME = syntax.kinds("parameters formal_parameters required_parameter public_field_definition")
_TYPES = syntax.kinds("type_declaration type_alias_declaration object_type")
_IMPORTS_AND_EXPORTS = syntax.kinds("import_statement import_from_statement export_clause")
_ROUTE = regex(r"""["'`](?:[A-Z]+ )?/""")


@dataclass(frozen=True, slots=True)
class _Mention:
    edit: ComparedFile
    line: FileLine
    word: bytes
    owner: str
    """The function, class or route that it is in. It is empty at the top of a file."""
    scope: str
    """The class around the owner, if there is one."""

    @property
    def is_on_a_route(self) -> bool:
        return "(" in self.owner and self.owner in self.line.text


def removed_guards(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    sources = [edit for edit in edits if edit.is_source]
    old, new = _mentions_on_both_sides(sources)
    lost, gained = unpaired(
        old,
        new,
        lambda mention: (mention.edit.path, mention.scope, mention.owner, mention.line.data),
        # A route lists its guards on one line. One that stays there does not replace one that goes.
        lambda mention: (mention.edit.path, mention.owner, mention.word) if mention.is_on_a_route else id(mention),
    )
    helpers = {mention.owner for mention in new if mention.owner}
    reported = set()
    for mention in lost:
        edit = mention.edit
        remaining = _find_owner(edit.after, mention.owner, mention.scope)
        # A function without a name cannot be found again, so it may have gone as a whole.
        is_in_unnamed_code = not mention.owner and _is_in_a_function(mention.line)
        if remaining is None or is_in_unnamed_code or (edit.path, mention.owner) in reported:
            continue
        if _is_replaced(mention, gained, helpers, remaining):
            continue
        reported.add((edit.path, mention.owner))
        yield _removal(mention, remaining)
    for edit in sources:
        yield from _opened(edit, {owner for path, owner in reported if path == edit.path})


def _is_in_a_function(line: FileLine) -> bool:
    return syntax.enclosing(syntax.node_at(line.file, line.offset), syntax.FUNCTIONS) is not None


def _removal(lost: _Mention, remaining: Node) -> Finding:
    edit = lost.edit
    nearby = [line for line in edit.removed if -2 <= line.number - lost.line.number <= 1]
    before = "\n".join(line.text for line in nearby) if lost.line in nearby else lost.line.text
    if not lost.owner:
        number = min(lost.line.number, remaining.end_point[0] + 1)
        return report(REMOVED_GUARD, edit.path, number, "An authorization check is removed from this file.", before)
    number = syntax.line_of(remaining)
    message = f"An authorization check is removed from {named(lost.owner)}."
    return report(REMOVED_GUARD, edit.path, number, message, before, edit.after.text.split("\n")[number - 1])


def _mentions_on_both_sides(sources: Sequence[ComparedFile]) -> tuple[list[_Mention], list[_Mention]]:
    """Guards repeat word for word, so a comparison of lines cannot tell which one went. Their owners can."""
    suspects = [edit for edit in sources if edit.after.data and any(_mentions(edit, edit.removed))]
    if not suspects:
        return [], []
    old = [mention for edit in suspects for mention in _mentions(edit, all_lines(edit.before))]
    new = [mention for edit in suspects for mention in _mentions(edit, all_lines(edit.after))]
    others = [edit for edit in sources if edit not in suspects]
    return old, new + [mention for edit in others for mention in _mentions(edit, edit.added)]


def _opened(edit: ComparedFile, reported: set[str]) -> Iterator[Finding]:
    if not edit.before.data or any(matching(edit.removed, _OPENS_TO_ALL)):
        return
    for line, match in matching(edit.added, _OPENS_TO_ALL):
        owner = _owner(syntax.node_at(edit.after, line.offset + match.start()))
        is_old = bool(owner) and owner not in reported and _find_owner(edit.before, owner) is not None
        if is_old and syntax.is_code_at(edit.after, line.offset + match.start()):
            message = f"{named(owner)} is now open to everyone."
            yield report(REMOVED_GUARD, edit.path, line.number, message, replaced_by(edit, line), line.text)


def _mentions(edit: ComparedFile, lines: Sequence[FileLine]) -> Iterator[_Mention]:
    for line in containing(lines, _HINTS):
        if line.data.startswith(b"//") or _NO_GUARD.search(line.data) or _SHORT_CIRCUIT.search(line.data):
            continue
        for match in (*_GUARD.finditer(line.data), *_ASKS_WHO.finditer(line.data), *_SAYS_NO.finditer(line.data)):
            node = syntax.node_at(line.file, line.offset + match.start())
            if syntax.is_code_at(line.file, node.start_byte) and _is_use(node):
                yield _Mention(edit, line, match[0], _owner(node), _scope(node))


def _is_use(node: Node) -> bool:
    """A guard's own declaration, its import and a handler for its exception guard nothing."""
    parent = node.parent
    if parent is None or (parent.type in _DECLARATIONS | {"variable_declarator"} and field(parent, "name") == node):
        return False
    if parent.type in _DECLARES_A_NAME or syntax.enclosing(node, _TYPES):
        return False
    if parent.type == "pair" and parent.parent and parent.parent.parent and parent.parent.parent.type == "array":
        return False  # An entry of a list, such as a menu, takes its flag along when it goes.
    if _only_chooses(node):
        return False
    holder = syntax.enclosing(node, syntax.BLOCKS | syntax.HANDLERS | _IMPORTS_AND_EXPORTS)
    return holder is None or holder.type in syntax.BLOCKS


def _only_chooses(node: Node) -> bool:
    """Whether this is the condition of a choice in which no branch turns the caller away, such as what to show."""
    choice = syntax.enclosing(node, {*syntax.BLOCKS, "if_statement", "ternary_expression"})
    if choice is None or choice.type in syntax.BLOCKS:
        return False
    consequence, alternative = field(choice, "consequence"), field(choice, "alternative")
    steps = syntax.statements(consequence)
    if steps and _REFUSES.search(text(steps[-1]).partition("{")[0]):
        return False
    return not _TURNS_AWAY.search(text(consequence) + text(alternative))


def _is_replaced(lost: _Mention, gained: Sequence[_Mention], helpers: set[str], remaining: Node) -> bool:
    """Whether the same place gains a guard, or a place around it does, or a helper that it now calls."""
    around = {_owner(remaining.parent) if remaining.parent else "", ""}
    for line, _ in matching(lost.edit.added if lost.owner else [], _SPEAKS_OF_RIGHTS):
        is_inside = remaining.start_byte <= line.offset < remaining.end_byte
        is_weak = _ANY_USER.search(line.data) or _SHORT_CIRCUIT.search(line.data)
        if is_inside and not is_weak and syntax.is_code_at(line.file, line.offset):
            return True
    if _is_rewritten(lost, remaining):
        return True
    if any(_is_newly_called(helper, lost, remaining) for helper in helpers):
        return True
    for mention in gained:
        if _NAMES_A_ROLE.search(lost.line.data) and _ANY_USER.search(mention.line.data):
            continue
        is_same_file = mention.edit is lost.edit
        if is_same_file and (mention.owner == lost.owner or mention.owner in around):
            return True
        if not is_same_file and _REFUSES_IN_PLACE.match(lost.line.data) and mention.word == lost.word:
            return True  # The refusal has moved to a layer that many callers share.
        if re.search(rb"\.[uU]se\w*\(|[mM]iddleware|Filters?\.|anyRequest|Matchers\(|dependencies=", mention.line.data):
            return True
    return False


def _is_rewritten(lost: _Mention, remaining: Node) -> bool:
    """Whether the function that lost a check from its body now calls something new, which may do the checking."""
    node = syntax.node_at(lost.line.file, lost.line.offset)
    if not lost.owner or syntax.enclosing(node, syntax.FUNCTIONS) is None or lost.line.data.startswith((b"@", b"[")):
        return False
    old_calls = {name for line in lost.edit.removed for name in _CALLED_NAME.findall(line.data)}
    for line in lost.edit.added:
        is_inside = remaining.start_byte <= line.offset < remaining.end_byte
        if is_inside and syntax.is_code_at(line.file, line.offset) and not _CHECKS_NO_ONE.search(line.data):
            new_calls = set(_CALLED_NAME.findall(line.data)) - old_calls
            if new_calls:
                return True
    return False


def _is_newly_called(helper: str, lost: _Mention, remaining: Node) -> bool:
    added = (line for line in lost.edit.added if remaining.start_byte - 200 <= line.offset < remaining.end_byte)
    return helper != lost.owner and any(helper in lexing.tokens(line.text) for line in added)


def _owner(node: Node) -> str:
    current: Node | None = node
    while current:
        if name := _name_of(current):
            return name
        current = current.parent
    return ""


def _name_of(node: Node) -> str:
    if node.type == "decorator" and node.parent and node.parent.type == "class_body":  # TypeScript puts it beside.
        return _name_of(node.next_named_sibling) if node.next_named_sibling else ""
    if node.type in _DECLARATIONS:
        return text(field(field(node, "definition") or node, "name"))
    if node.type in syntax.LAMBDAS:
        return syntax.function_name(node)
    if node.type in syntax.CALLS:
        first = syntax.parts(field(node, "arguments"))[:1]
        is_statement = node.parent is not None and node.parent.type == "expression_statement"
        if first and is_statement and _ROUTE.match(text(first[0])):
            return f"{syntax.chain(node)[-1].name}({text(first[0])}"
    return ""


def _scope(node: Node) -> str:
    around = syntax.enclosing(node, syntax.CLASSES)
    return text(field(around, "name")) if around else ""


def _find_owner(file: SourceFile, owner: str, scope: str | None = None) -> Node | None:
    if not owner:
        return file.root
    for match in re.finditer(re.escape(owner.rpartition("(")[2].encode()), file.data):
        node: Node | None = syntax.node_at(file, match.start())
        for _ in range(4):
            candidate = node and (field(node, "value") if node.type == "variable_declarator" else node)
            if candidate and _name_of(candidate) == owner and scope in (None, owner, _scope(candidate)):
                return candidate
            node = node and node.parent
    return None

"""One way to read the syntax trees of all six languages."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bot.validators.honesty.lexing import tokens
from bot.validators.source import Language, SourceFile

SCRIPTS = (Language.JAVASCRIPT, Language.TYPESCRIPT, Language.TSX)


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


CALLS = kinds("call call_expression invocation_expression method_invocation")
CONSTRUCTIONS = kinds("new_expression object_creation_expression")
MEMBERS = kinds("attribute member_expression member_access_expression selector_expression field_access")
CLASSES = kinds("class_definition class_declaration abstract_class_declaration record_declaration struct_declaration")
NAMED_FUNCTIONS = kinds(
    "function_definition function_declaration method_definition method_declaration local_function_statement"
)
LAMBDAS = kinds("lambda arrow_function function_expression lambda_expression anonymous_method_expression func_literal")
FUNCTIONS = NAMED_FUNCTIONS | LAMBDAS
BLOCKS = kinds("block statement_block statement_list")
LOOPS = kinds("for_statement for_in_statement enhanced_for_statement foreach_statement while_statement")
HANDLERS = kinds("except_clause catch_clause")
THROWS = kinds("raise_statement throw_statement throw_expression")
JUMPS = kinds("return_statement continue_statement break_statement")
COMMENTS = kinds("comment line_comment block_comment")
ANNOTATIONS = kinds("decorator annotation marker_annotation")
STRINGS = kinds(
    "string concatenated_string template_string string_literal verbatim_string_literal raw_string_literal "
    "interpreted_string_literal character_literal rune_literal regex"
)
NUMBERS = kinds(
    "integer float number int_literal float_literal integer_literal real_literal decimal_integer_literal "
    "hex_integer_literal decimal_floating_point_literal"
)
WORD_CONSTANTS = kinds("true false none null nil undefined null_literal boolean_literal")
SCALARS = STRINGS | NUMBERS | WORD_CONSTANTS
COLLECTIONS = kinds(
    "list tuple set dictionary array object literal_value array_initializer initializer_expression "
    "collection_expression element_value_array_initializer"
)
EMPTY_VALUE = (
    r"""None|null|nil|undefined|[fF]alse|0|0\.0|""|default|\[ \]|\( \)|[\w .&\[\]]*\{ \}"""
    r"|new \w*(?:List|Map|Set)[\w <>,]*\( \)"
    r"|[\w .]*\. (?:[eE]mpty\w*|of|CompletedTask|ZERO|resolve)(?: < \w+ >)?(?: \( \))?"
)
"""A pattern for the tokens of a value that stands for nothing."""
_LAYOUT = COMMENTS | {"line_continuation"}
_WRAPPERS = kinds(
    "parenthesized_expression await await_expression non_null_expression argument attribute_argument literal_element "
    "as_expression satisfies_expression expression_statement expression_element collection_element"
)
_USES_NO_RESULT = LAMBDAS | kinds("expression_statement return_statement arrow_expression_clause")


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def field(node: Node, *names: str) -> Node | None:
    """Returns the first of these fields that the node has. Grammars name the same part differently."""
    for name in names:
        if child := node.child_by_field_name(name):
            return child
    return None


def parts(node: Node | None) -> list[Node]:
    """Returns a node's children, without punctuation, comments and the backslashes that continue a line."""
    return [child for child in node.named_children if child.type not in _LAYOUT] if node else []


def statements(block: Node | None) -> list[Node]:
    if block is None:
        return []
    if block.type not in BLOCKS:
        return [block]
    children = parts(block)
    return parts(children[0]) if children and children[0].type == "statement_list" else children


def bare(node: Node) -> Node:
    """Returns an expression without the parentheses, `await` and the like around it."""
    while node.type in _WRAPPERS or node.type == "expression_list":
        children = parts(node)
        if not children or (node.type == "expression_list" and len(children) > 1):
            break
        node = children[-1] if node.type.endswith("argument") else children[0]
    return node


def is_statement(expression: Node) -> bool:
    """Whether an expression stands alone, so that it is there for its effect. A function's last step may return it."""
    holder = expression.parent
    while holder and holder.type in ("await", "await_expression"):
        holder = holder.parent
    return holder is not None and holder.type in _USES_NO_RESULT


def descendants(node: Node, skipping: Collection[str] = ()) -> Iterator[Node]:
    """Yields a node and all within it, in order. Nodes of the kinds in `skipping` are yielded, but not entered."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        if node.type not in skipping:
            stack += reversed(node.named_children)


def enclosing(node: Node, wanted: Collection[str]) -> Node | None:
    parent = node.parent
    while parent and parent.type not in wanted:
        parent = parent.parent
    return parent


def node_at(file: SourceFile, offset: int) -> Node:
    return file.root.descendant_for_byte_range(offset, offset + 1) or file.root


def is_comment_at(file: SourceFile, offset: int) -> bool:
    return node_at(file, offset).type in COMMENTS


def is_code_at(file: SourceFile, offset: int) -> bool:
    """Whether this byte is outside every comment and string."""
    node = node_at(file, offset)
    if node.type in COMMENTS or node.type.endswith(("_content", "_fragment", "_text", "regex_pattern")):
        return False
    return node.type not in STRINGS or node.start_byte == offset


def normal(node: Node | None) -> str:
    return " ".join(tokens(text(node)))


@dataclass(frozen=True, slots=True)
class ChainLink:
    """One step of `a.b(c).d`. Its arguments are None if it is not called."""

    name: str
    arguments: tuple[Node, ...] | None
    node: Node


def chain(node: Node) -> list[ChainLink]:
    """Flattens `expect(x).not.toBe(1)` into `expect(x)`, `not` and `toBe(1)`."""
    links: list[ChainLink] = []
    arguments: tuple[Node, ...] | None = None
    call = None
    current: Node | None = bare(node)
    while current:
        if current.type in CALLS:
            if arguments is not None:
                links.append(ChainLink("", arguments, call or current))
            call, arguments = current, _arguments(current)
            if current.type != "method_invocation":
                current = bare(field(current, "function") or current.children[0])
                continue
        name, owner = _name_and_owner(current)
        links.append(ChainLink(name, arguments, call or current))
        arguments, call, current = None, None, owner and bare(owner)
    return links[::-1]


def _arguments(call: Node) -> tuple[Node, ...]:
    arguments = field(call, "arguments")
    if arguments is None or not arguments.type.startswith("argument"):  # A tagged template, or a lone generator.
        return (arguments,) if arguments else ()
    return tuple(parts(arguments))


def _name_and_owner(node: Node) -> tuple[str, Node | None]:
    if node.type in MEMBERS or node.type == "method_invocation":
        name = field(node, "attribute", "property", "field", "name")
        return text(name).partition("<")[0], field(node, "object", "expression", "operand")
    if node.type == "conditional_access_expression":
        return text(node.named_children[-1]).lstrip(".").partition("<")[0], node.named_children[0]
    if node.type in CONSTRUCTIONS:
        return text(field(node, "constructor", "type")).partition("<")[0], None
    if node.type == "generic_name" or not node.named_child_count:
        return text(node).partition("<")[0], None
    return "", None


def binding(node: Node) -> tuple[Node, Node] | None:
    """Returns the target and the value, if the node gives something a value."""
    if node.type in ("assignment", "assignment_expression", "assignment_statement", "short_var_declaration"):
        target, value = field(node, "left"), field(node, "right")
    elif node.type in ("variable_declarator", "var_spec", "const_spec", "public_field_definition"):
        target, value = field(node, "name"), field(node, "value")
        if value is None and any(child.type == "=" for child in node.children):  # C# does not name the value.
            value = node.named_children[-1]
    else:
        return None
    return (bare(target), bare(value)) if target and value else None


def function_name(function: Node) -> str:
    """Returns a function's own name, or that of the variable or the key that holds it."""
    if name := field(function, "name"):
        return text(name)
    holder = function.parent
    if holder and holder.type in ("variable_declarator", "public_field_definition", "pair", "assignment_expression"):
        return text(field(holder, "name", "key", "left")).rpartition(".")[2]
    return ""


def annotations(declaration: Node) -> list[Node]:
    """Returns the decorators, annotations or attributes of a function or a class."""
    result = []
    for child in declaration.named_children:
        if child.type == "attribute_list":
            result += [part for part in child.named_children if part.type == "attribute"]
        elif child.type == "modifiers":
            result += [part for part in child.named_children if part.type in ANNOTATIONS]
        elif child.type in ANNOTATIONS:
            result.append(child)
    parent = declaration.parent
    if parent and parent.type == "decorated_definition":
        result += [child for child in parent.named_children if child.type in ANNOTATIONS]
    return result


def caught_types(handler: Node) -> str:
    """Returns the exception types that a handler names, or nothing if it catches all."""
    for child in handler.named_children:
        if child.type in ("catch_declaration", "catch_formal_parameter"):
            return " ".join(text(part) for part in child.named_children if part != field(child, "name"))
    caught = field(handler, "value")
    return text(caught.named_children[0] if caught and caught.type == "as_pattern" else caught)


def is_constant(node: Node) -> bool:
    """Whether an expression is made of literals alone."""
    for part in descendants(node):
        if part.type.endswith("identifier") and not _is_key(part):
            return False
        if part.type in ("this", "super", "this_expression"):
            return False
    return True


def _is_key(node: Node) -> bool:
    return node.type == "property_identifier" and node.parent is not None and node.parent.type == "pair"

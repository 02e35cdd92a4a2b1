"""Python's node kinds."""

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.ir import ANYTHING, NOTHING, Expr, text
from bot.validators.injection.lowering import common, control
from bot.validators.injection.lowering.common import Lower, field_text, of_kind, parts
from bot.validators.injection.lowering.control import SwitchCase


def _import(_: Lower, node: Node) -> Expr:
    module = field_text(node, "module_name").strip(".")
    bindings = []
    for imported in node.children_by_field_name("name"):
        alias = field_text(imported, "alias")
        path = field_text(imported, "name") if alias else text(imported).partition(".")[0]
        value = ir.External(f"{module}.{path}".lstrip("."), node)
        bindings.append(ir.Assign(ir.Name(alias or path, node), value, node, "function"))
    return ir.Block(bindings)


def _assignment(lower: Lower, node: Node) -> Expr:
    assign = common.assignment(lower, node)
    if node.child_by_field_name("right") is None:
        assign.value, assign.type = ANYTHING, common.type_name(node.child_by_field_name("type"))
    if isinstance(assign.value, ir.Op) and node.type == "augmented_assignment" and assign.value.symbol == "+":
        assign.value.symbol = "+="
    if isinstance(assign.target, ir.Call) and isinstance(assign.target.callee, ir.Attr):
        assign.target = ir.Index(assign.target.callee.owner, ANYTHING)  # A slice.
    assign.reach = "function"
    return assign


def _walrus(lower: Lower, node: Node) -> Expr:
    return ir.Assign(lower.field(node, "name"), lower.field(node, "value"), node, "function")


def _alias(lower: Lower, node: Node) -> Expr:
    return ir.Assign(lower.field(node, "alias"), common.first(lower, node), node, "function")


def _global(lower: Lower, node: Node) -> Expr:
    return ir.Op("global", lower.all(parts(node)))


def _call(lower: Lower, node: Node) -> Expr:
    arguments = node.child_by_field_name("arguments")
    if arguments and arguments.type == "generator_expression":
        return ir.Call(lower.field(node, "function"), [lower(arguments)], node)
    return common.call(lower, node)


def _subscript(lower: Lower, node: Node) -> Expr:
    owner, key = lower.field(node, "value"), node.child_by_field_name("subscript")
    if key is None or key.type != "slice":
        return ir.Index(owner, lower(key))
    bounds: list[Expr] = [NOTHING]
    for child in key.children:
        if child.type == ":":
            bounds.append(NOTHING)
        else:
            bounds[-1] = lower(child)
    return common.method(owner, "slice", bounds, node)


def _delete(lower: Lower, node: Node) -> Expr:
    target = common.first(lower, node)
    return common.method(target.owner, "pop", [target.key], node) if isinstance(target, ir.Index) else NOTHING


def _comparison(lower: Lower, node: Node) -> Expr:
    operands = lower.all(parts(node))
    symbols = map(common.symbol_of, node.children_by_field_name("operators"))
    return ir.Op("and", [ir.Op(symbol, operands[at : at + 2]) for at, symbol in enumerate(symbols)])


def _ternary(lower: Lower, node: Node) -> Expr:
    then, test, otherwise, *_ = *lower.all(parts(node)), ANYTHING, ANYTHING
    return ir.If([(test, then)], otherwise)


def _if(lower: Lower, node: Node) -> Expr:
    clauses = (node, *of_kind(node, "elif_clause"))
    arms = [(lower.field(clause, "condition"), lower.field(clause, "consequence")) for clause in clauses]
    return ir.If(arms, ir.Block(lower.all(of_kind(node, "else_clause"))))


def _assert(lower: Lower, node: Node) -> Expr:
    return ir.If([(common.first(lower, node), NOTHING)], ir.Jump("throw", NOTHING, node))


def _loop(lower: Lower, node: Node) -> Expr:
    body = lower.field(node, "body")
    repeat: Expr = (
        ir.Each(lower.field(node, "left"), lower.field(node, "right"), body, node, "function")
        if node.type == "for_statement"
        else ir.While(lower.field(node, "condition"), body, NOTHING)
    )
    ending = node.child_by_field_name("alternative")
    return ir.Block((repeat, ir.If([(ANYTHING, lower(ending))], NOTHING))) if ending else repeat


def _pattern(lower: Lower, node: Node) -> Expr:
    """The test that a pattern stands for. Its captures take the whole subject."""
    inner = parts(node)
    if node.type == "union_pattern":
        return ir.Op("or", [_pattern(lower, part) for part in inner] + [ir.Lit(text(node).endswith("_"))])
    if text(node) == "_":
        return ir.Lit(True)
    if node.type == "case_pattern" and len(inner) == 1 and not text(node).startswith("-"):
        return _pattern(lower, inner[0])
    if node.type in ("string", "integer", "true", "false", "none"):
        return control.equals_subject(lower(node), node)
    if text(node).isidentifier():
        return ir.Block((ir.Assign(ir.Name(text(node), node), control.subject(node), node, "function"), ir.Lit(True)))
    if node.type == "dotted_name":
        return control.equals_subject(ir.External(text(node), node), node)
    if node.type == "class_pattern":
        inner = inner[1:]
    return ir.Block([*(_pattern(lower, part) for part in inner), ANYTHING])


def _match(lower: Lower, node: Node) -> Expr:
    cases = []
    for clause in of_kind(node.child_by_field_name("body"), "case_clause"):
        tests = [_pattern(lower, pattern) for pattern in of_kind(clause, "case_pattern")]
        test = ir.Op("and", tests + lower.all(of_kind(clause, "if_clause")))
        cases.append(SwitchCase([test], [lower.field(clause, "consequence")]))
    return control.switch(lower.field(node, "subject"), cases, node, "yield")


def _dictionary(lower: Lower, node: Node) -> Expr:
    return ir.Table(
        [
            (lower.field(part, "key"), lower.field(part, "value")) if part.type == "pair" else (ANYTHING, lower(part))
            for part in parts(node)
        ]
    )


def _comprehension(lower: Lower, node: Node) -> Expr:
    result, (element, *clauses) = ir.Name(f"<{node.start_byte}>", node), parts(node)
    is_map = element.type == "pair"
    if is_map:
        body = common.method(result, "put", lower.all(parts(element)), node)
    else:
        body = common.method(result, "append", [lower(element)], node)
    for clause in reversed(clauses):
        if clause.type == "for_in_clause":
            body = ir.Each(lower.field(clause, "left"), lower.field(clause, "right"), body, clause)
        else:
            body = ir.If([(lower(clause), body)], NOTHING)
    return ir.Block((ir.Assign(result, ir.Table(()) if is_map else ir.Items(()), node, "block"), body, result), True)


def _parameter(lower: Lower, node: Node) -> ir.Param:
    target = lower(node if node.type == "identifier" else next(iter(parts(node)), None))
    kind, default = node.child_by_field_name("type"), node.child_by_field_name("value")
    target = target.value if isinstance(target, ir.Spread) else target
    marks = f"{text(kind)} {text(default)}"
    stars = text(node)[:2].count("*")
    return ir.Param(
        target, "" if stars else common.type_name(kind), marks, default and lower(default), stars == 1, stars == 2
    )


def _function(lower: Lower, node: Node) -> ir.Function:
    declared = [part for part in parts(node.child_by_field_name("parameters")) if "separator" not in part.type]
    params = [_parameter(lower, part) for part in declared]
    self_name = params.pop(0).name if params and params[0].name in ("self", "cls") else ""
    name = field_text(node, "name").replace("__init__", ir.CONSTRUCTOR)
    return ir.Function(name, params, common.body_of(lower, node.child_by_field_name("body")), node, "", self_name)


def _class(lower: Lower, node: Node) -> Expr:
    bases = [text(base) for base in parts(node.child_by_field_name("superclasses"))]
    return ir.Class(field_text(node, "name"), bases, lower.all(parts(node.child_by_field_name("body"))))


def _decorated(lower: Lower, node: Node) -> Expr:
    definition = lower.field(node, "definition")
    if isinstance(definition, ir.Function | ir.Class):
        definition.marks = "\n".join(map(text, of_kind(node, "decorator")))
    return definition


LOWER = common.table(
    {
        "module block with_statement with_clause": common.steps,
        "identifier": common.name,
        "integer float": common.number,
        "true": common.always(ir.Lit(True)),
        "false": common.always(ir.Lit(False)),
        "none pass_statement future_import_statement": common.skip,
        "string": common.interpolated,
        "concatenated_string": common.operator("concat"),
        "list set list_pattern": common.items,
        "tuple expression_list pattern_list tuple_pattern": lambda lower, node: ir.Items(lower.all(parts(node)), True),
        "list_splat dictionary_splat list_splat_pattern": common.spread,
        "dictionary": _dictionary,
        "list_comprehension set_comprehension dictionary_comprehension generator_expression": _comprehension,
        "attribute": common.attribute("object", "attribute"),
        "subscript": _subscript,
        "call": _call,
        "binary_operator boolean_operator": common.binary,
        "unary_operator not_operator": common.unary,
        "comparison_operator": _comparison,
        "conditional_expression": _ternary,
        "assignment augmented_assignment": _assignment,
        "named_expression": _walrus,
        "as_pattern": _alias,
        "global_statement nonlocal_statement": _global,
        "delete_statement": _delete,
        "import_statement import_from_statement": _import,
        "if_statement": _if,
        "assert_statement": _assert,
        "match_statement": _match,
        "for_statement while_statement": _loop,
        "try_statement": control.attempt,
        "return_statement": control.jump("return"),
        "yield": lambda lower, node: ir.If([(ANYTHING, ir.Jump("return", common.first(lower, node), node))], NOTHING),
        "raise_statement": control.jump("throw"),
        "break_statement": control.jump("break"),
        "continue_statement": control.jump("continue"),
        "function_definition lambda": _function,
        "class_definition": _class,
        "decorated_definition": _decorated,
    }
)

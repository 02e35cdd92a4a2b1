"""Java's node kinds."""

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.ir import ANYTHING, Expr, text
from bot.validators.injection.lowering import common, control
from bot.validators.injection.lowering.common import Lower, field_text, of_kind, parts, type_name
from bot.validators.injection.lowering.control import SwitchCase


def _marks(node: Node) -> str:
    return "".join(map(text, of_kind(node, "modifiers")))


def _import(_: Lower, node: Node) -> Expr:
    """Only a static import says anything that the name in use does not."""
    path = text(next(iter(parts(node)), None))
    if not text(node).startswith("import static"):
        return ir.NOTHING
    return ir.Assign(ir.Name(path.rpartition(".")[2], node), ir.External(path, node), node, "block")


def _declaration(lower: Lower, node: Node) -> Expr:
    kind = type_name(node.child_by_field_name("type"))
    declared = []
    for child in node.children_by_field_name("declarator") or [node]:
        value = child.child_by_field_name("value")
        declared.append(
            ir.Assign(lower.field(child, "name"), lower(value) if value else ANYTHING, child, "block", kind)
        )
    return ir.Block(declared)


def _instanceof(lower: Lower, node: Node) -> Expr:
    kind = type_name(node.child_by_field_name("right"))
    return ir.Block((ir.Assign(lower.field(node, "name"), lower.field(node, "left"), node, "block", kind), ANYTHING))


def _call(lower: Lower, node: Node) -> Expr:
    owner = node.child_by_field_name("object")
    name = field_text(node, "name")
    callee = ir.Attr(lower(owner), name, node) if owner else ir.Name(f"{name}()", node)
    return common.call_of(lower, callee, node.child_by_field_name("arguments"), node)


def _chained_constructor(lower: Lower, node: Node) -> Expr:
    callee = ir.Attr(lower.field(node, "constructor"), ir.CONSTRUCTOR, node)
    return common.call_of(lower, callee, node.child_by_field_name("arguments"), node)


def _new(lower: Lower, node: Node) -> Expr:
    kind = type_name(node.child_by_field_name("type"))
    callee: Expr = ir.External(kind, node)
    if body := of_kind(node, "class_body"):
        callee = ir.Class("", [kind], lower.all(parts(body[0])))
    return common.call_of(lower, callee, node.child_by_field_name("arguments"), node)


def _array(lower: Lower, node: Node) -> Expr:
    value = node.child_by_field_name("value")
    if value:
        return lower(value)
    size = field_text(node, "dimensions").strip("[]")
    is_small = size.isdecimal() and len(size) < 3 and len(node.children_by_field_name("dimensions")) == 1
    return ir.Items([ir.HARMLESS] * int(size) if is_small else ())


def _switch(lower: Lower, node: Node) -> Expr:
    cases = []
    for group in parts(node.child_by_field_name("body")):
        labels = [value for label in of_kind(group, "switch_label") for value in parts(label)]
        body = lower.all(part for part in parts(group) if part.type != "switch_label")
        tests = [control.equals_subject(lower(label), label) for label in labels]
        cases.append(SwitchCase(tests, body, falls_through=group.type != "switch_rule"))
    return ir.Landing("yield", control.switch(lower.field(node, "condition"), cases, node))


def _parameter(lower: Lower, node: Node) -> ir.Param:
    if node.type == "identifier":
        return ir.Param(lower(node))
    named = next(iter(of_kind(node, "variable_declarator")), node)
    kind = type_name(node.child_by_field_name("type"))
    return ir.Param(lower.field(named, "name"), kind, _marks(node), variadic=node.type == "spread_parameter")


def _parameters(lower: Lower, node: Node) -> list[ir.Param]:
    declared = node.child_by_field_name("parameters")
    if declared and declared.type == "identifier":
        return [_parameter(lower, declared)]
    return [_parameter(lower, child) for child in parts(declared)]


def _function(lower: Lower, node: Node) -> Expr:
    if not (body := node.child_by_field_name("body")):
        return ir.NOTHING
    is_lambda = node.type == "lambda_expression"
    if node.type == "constructor_declaration":
        name = ir.CONSTRUCTOR
    elif is_lambda:
        name = ""
    else:
        name = f"{field_text(node, 'name')}()"
    marks = f"{_marks(node)} {field_text(node, 'type')}"
    return ir.Function(
        name, _parameters(lower, node), common.body_of(lower, body), node, marks, "" if is_lambda else "this"
    )


def _reference(lower: Lower, node: Node) -> Expr:
    """`owner::name`, as the function of one argument that it stands for."""
    argument = ir.Name("<argument>", node)
    forward = common.method(common.first(lower, node), text(node.children[-1]), [argument], node)
    return ir.Function("", [ir.Param(argument)], lambda: ir.Jump("return", forward, node), node)


def _class(lower: Lower, node: Node) -> Expr:
    bases = [type_name(base) for base in parts(node.child_by_field_name("superclass"))]
    body = node.child_by_field_name("body")
    members = lower.all(
        parts(body) + [child for more in of_kind(body, "enum_body_declarations") for child in parts(more)]
    )
    fields = [ir.Assign(child.target, ANYTHING, node, "block", child.type) for child in _parameters(lower, node)]
    return ir.Class(field_text(node, "name"), bases, [*fields, *members], _marks(node))


LOWER = common.table(
    {
        "program resource_specification synchronized_statement": common.steps,
        "block constructor_body": common.block,
        "package_declaration null_literal annotation_type_declaration": common.skip,
        "enum_constant enum_body_declarations": common.skip,
        "import_declaration": _import,
        "identifier this super": common.name,
        "decimal_integer_literal hex_integer_literal decimal_floating_point_literal": common.number,
        "true": common.always(ir.Lit(True)),
        "false": common.always(ir.Lit(False)),
        "string_literal character_literal": common.quoted,
        "array_initializer": common.items,
        "array_creation_expression": _array,
        "field_access": common.attribute("object", "field"),
        "array_access": common.index("array", "index"),
        "method_invocation": _call,
        "explicit_constructor_invocation": _chained_constructor,
        "object_creation_expression": _new,
        "cast_expression": common.cast,
        "instanceof_expression": _instanceof,
        "binary_expression": common.binary,
        "unary_expression update_expression": common.unary,
        "assignment_expression": common.assignment,
        "local_variable_declaration field_declaration constant_declaration resource": _declaration,
        "if_statement ternary_expression": control.conditional,
        "switch_expression": _switch,
        "for_statement while_statement": control.loop(setup="init"),
        "do_statement": control.do_while,
        "enhanced_for_statement": control.for_each("name", "value"),
        "labeled_statement": control.labelled,
        "try_statement try_with_resources_statement": control.attempt,
        "return_statement": control.jump("return"),
        "yield_statement": control.jump("yield"),
        "throw_statement": control.jump("throw"),
        "break_statement": control.jump("break"),
        "continue_statement": control.jump("continue"),
        "method_declaration constructor_declaration lambda_expression": _function,
        "method_reference": _reference,
        "class_declaration interface_declaration record_declaration enum_declaration": _class,
    }
)

"""The node kinds of JavaScript and TypeScript, with JSX."""

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.ir import ANYTHING, NOTHING, Expr, text
from bot.validators.injection.lowering import common, control
from bot.validators.injection.lowering.common import Lower, field_text, of_kind, parts, type_name
from bot.validators.injection.lowering.control import SwitchCase


def _module(node: Node | None) -> str:
    return text(node).strip("'\"").removeprefix("node:").rpartition("/")[2]


def _import(_: Lower, node: Node) -> Expr:
    module = _module(node.child_by_field_name("source"))
    paths = {}
    for imported in (child for clause in of_kind(node, "import_clause") for child in parts(clause)):
        if imported.type == "named_imports":
            for child in parts(imported):
                paths[field_text(child, "alias") or field_text(child, "name")] = f"{module}.{field_text(child, 'name')}"
        else:
            local = text(imported).rpartition(" ")[2]
            paths[local] = f"{module}.{local}"
    return ir.Block([ir.Assign(ir.Name(n, node), ir.External(path, node), node, "block") for n, path in paths.items()])


def _declaration(lower: Lower, node: Node) -> Expr:
    reach: ir.Reach = "block" if node.type == "lexical_declaration" else "function"
    declared = []
    for child in of_kind(node, "variable_declarator"):
        target, value = lower.field(child, "name"), lower.field(child, "value")
        if isinstance(target, ir.Name) and field_text(child, "value").startswith("require("):
            value = ir.Attr(value, target.id, child) if isinstance(value, ir.External) else value
        declared.append(ir.Assign(target, value, child, reach))
    return ir.Block(declared)


def _call(lower: Lower, node: Node) -> Expr:
    arguments = node.child_by_field_name("arguments")
    if arguments and arguments.type == "template_string":
        tag = field_text(node, "function")
        # A tag receives the holes apart from the text, which is how `sql` and `html` keep them harmless.
        return lower(arguments) if tag in ("String.raw", "dedent") else ir.Block((lower(arguments), ir.HARMLESS))
    if field_text(node, "function") == "require" and of_kind(arguments, "string"):
        return ir.External(_module(parts(arguments)[0]), node)
    return common.call(lower, node)


def _new(lower: Lower, node: Node) -> Expr:
    return common.call_of(lower, lower.field(node, "constructor"), node.child_by_field_name("arguments"), node)


def _regex(_: Lower, node: Node) -> Expr:
    flags = ir.Lit(field_text(node, "flags"))
    return ir.Call(ir.External("RegExp", node), [ir.Lit(field_text(node, "pattern")), flags], node)


def _pair(lower: Lower, node: Node) -> tuple[Expr, Expr]:
    if key := node.child_by_field_name("key"):
        return ir.Lit(text(key)) if key.type == "property_identifier" else lower(key), lower.field(node, "value")
    if node.type in ("spread_element", "rest_pattern"):
        return ANYTHING, lower(node)
    if node.type == "method_definition":
        method = _function(lower, node)
        name, method.name = method.name, ""
        return ir.Lit(name), method
    return ir.Lit(text(node.child_by_field_name("left") or node)), lower(node)


def _jsx_attribute(lower: Lower, node: Node) -> Expr:
    name, *value = parts(node)
    return ir.Assign(ir.Attr(ir.External("jsx", node), text(name), node), ir.Block(lower.all(value)), node)


def _switch(lower: Lower, node: Node) -> Expr:
    cases = []
    for case in parts(node.child_by_field_name("body")):
        tests = [control.equals_subject(lower(value), case) for value in case.children_by_field_name("value")]
        cases.append(SwitchCase(tests, lower.all(case.children_by_field_name("body")), falls_through=True))
    return control.switch(lower.field(node, "value"), cases, node)


def _decorators(node: Node) -> str:
    decorators = of_kind(node, "decorator")
    before = node.prev_named_sibling if node.type in ("method_definition", "class_declaration") else None
    while before and before.type == "decorator":
        decorators.append(before)
        before = before.prev_named_sibling
    return "\n".join(map(text, decorators))


def _parameter(lower: Lower, node: Node) -> ir.Param:
    target = lower(node.child_by_field_name("pattern") or node)
    default = node.child_by_field_name("value") or node.child_by_field_name("right")
    kind = type_name(node.child_by_field_name("type"))
    if isinstance(target, ir.Spread):
        return ir.Param(target.value, kind, variadic=True)
    return ir.Param(target, kind, _decorators(node), default and lower(default))


def _function(lower: Lower, node: Node) -> ir.Function:
    declared = node.children_by_field_name("parameter") or parts(node.child_by_field_name("parameters"))
    name = field_text(node, "name")
    return ir.Function(
        ir.CONSTRUCTOR if name == "constructor" else name,
        [_parameter(lower, child) for child in declared],
        common.body_of(lower, node.child_by_field_name("body")),
        node,
        _decorators(node),
        "this" if node.type == "method_definition" else "",
    )


def _field(lower: Lower, node: Node) -> Expr:
    name = ir.Name(field_text(node, "name") or field_text(node, "property"), node)
    value = node.child_by_field_name("value")
    return ir.Assign(name, lower(value) if value else ANYTHING, node, "block")


def _class(lower: Lower, node: Node) -> Expr:
    bases = [text(heritage).removeprefix("extends").strip() for heritage in of_kind(node, "class_heritage")]
    body = node.child_by_field_name("body")
    members = [*_injected_fields(body), *lower.all(parts(body))]
    return ir.Class(field_text(node, "name"), bases, members, _decorators(node))


def _injected_fields(body: Node | None) -> list[Expr]:
    """Returns the fields that TypeScript declares as `constructor(private orders: Repository)`."""
    fields: list[Expr] = []
    for method in of_kind(body, "method_definition"):
        if field_text(method, "name") != "constructor":
            continue
        for parameter in parts(method.child_by_field_name("parameters")):
            if of_kind(parameter, "accessibility_modifier"):
                name = ir.Name(field_text(parameter, "pattern"), parameter)
                kind = type_name(parameter.child_by_field_name("type"))
                fields.append(ir.Assign(name, ANYTHING, parameter, "block", kind))
    return fields


LOWER = common.table(
    {
        "program sequence_expression": common.steps,
        "statement_block": common.block,
        "null undefined decorator interface_declaration type_alias_declaration enum_declaration jsx_text": common.skip,
        "import_statement": _import,
        "identifier this super shorthand_property_identifier shorthand_property_identifier_pattern": common.name,
        "number": common.number,
        "true": common.always(ir.Lit(True)),
        "false": common.always(ir.Lit(False)),
        "string": common.quoted,
        "template_string": common.interpolated,
        "regex": _regex,
        "array array_pattern": common.items,
        "object object_pattern": lambda lower, node: ir.Table([_pair(lower, part) for part in parts(node)]),
        "spread_element rest_pattern": common.spread,
        "as_expression satisfies_expression assignment_pattern object_assignment_pattern": common.first,
        "type_assertion export_statement": common.last,
        "labeled_statement": control.labelled,
        "member_expression": common.attribute("object", "property"),
        "subscript_expression": common.index("object", "index"),
        "call_expression": _call,
        "new_expression": _new,
        "jsx_attribute": _jsx_attribute,
        "jsx_element jsx_self_closing_element": lambda lower, node: ir.Block([*lower.all(parts(node)), NOTHING]),
        "binary_expression": common.binary,
        "unary_expression update_expression": common.unary,
        "assignment_expression augmented_assignment_expression": common.assignment,
        "lexical_declaration variable_declaration": _declaration,
        "if_statement ternary_expression": control.conditional,
        "switch_statement": _switch,
        "for_statement while_statement": control.loop(step="increment"),
        "do_statement": control.do_while,
        "for_in_statement": control.for_each("left", "right"),
        "try_statement": control.attempt,
        "return_statement": control.jump("return"),
        "throw_statement": control.jump("throw"),
        "break_statement": control.jump("break"),
        "continue_statement": control.jump("continue"),
        "function_declaration function_expression arrow_function method_definition": _function,
        "generator_function generator_function_declaration": _function,
        "field_definition public_field_definition": _field,
        "class class_declaration abstract_class_declaration": _class,
    }
)

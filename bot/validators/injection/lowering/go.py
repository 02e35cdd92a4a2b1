"""Go's node kinds."""

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.ir import ANYTHING, HARMLESS, NOTHING, Expr, text
from bot.validators.injection.lowering import common, control
from bot.validators.injection.lowering.common import Lower, field_text, of_kind, parts, type_name
from bot.validators.injection.lowering.control import SwitchCase

_SCALARS = frozenset(("string", "bool", "error", "int", "int32", "int64", "uint", "uint32", "uint64", "float64"))


def _file(lower: Lower, node: Node) -> Expr:
    """Gathers each type's methods into a class."""
    methods: dict[str, list[Expr]] = {}
    for child in of_kind(node, "method_declaration"):
        for receiver in _parameters(child.child_by_field_name("receiver")):
            methods.setdefault(receiver.type, []).append(lower(child))
    classes = [ir.Class(name, (), members) for name, members in methods.items()]
    return ir.Block([*lower.all(part for part in parts(node) if part.type != "method_declaration"), *classes])


def _import(_: Lower, node: Node) -> Expr:
    package = ir.External(field_text(node, "path").strip('"').rpartition("/")[2], node)
    alias = field_text(node, "name")
    return ir.Assign(ir.Name(alias, node), package, node, "block") if alias else NOTHING


def _list(lower: Lower, node: Node) -> Expr:
    values = lower.all(parts(node))
    return values[0] if len(values) == 1 else ir.Items(values, is_tuple=True)


def _assignment(lower: Lower, node: Node) -> Expr:
    assign = common.assignment(lower, node)
    assign.reach = "outer" if node.type == "assignment_statement" else "block"
    if isinstance(assign.target, ir.Items) and isinstance(assign.value, ir.Index):
        lookup = assign.value
        assign.value = ir.Items((lookup, ir.Op("in", (lookup.key, lookup.owner))))
    elif field_text(node, "left").endswith("err"):
        # An error value is not the data that the call was given.
        error = assign.target.items[-1] if isinstance(assign.target, ir.Items) else assign.target
        return ir.Block((assign, ir.Assign(error, ANYTHING, node)))
    return assign


def _spec(lower: Lower, node: Node) -> Expr:
    kind = type_name(node.child_by_field_name("type"))
    names = lower.all(of_kind(node, "identifier"))
    if value := node.child_by_field_name("value"):
        return ir.Assign(names[0] if len(names) == 1 else ir.Items(names), lower(value), node, "block", kind)
    # A zero value is never taken for a constant, since any call may fill it through a pointer.
    zero = ir.Items(()) if field_text(node, "type").startswith("[") else ir.Table((), kind)
    return ir.Block([ir.Assign(name, HARMLESS if kind in _SCALARS else zero, node, "block", kind) for name in names])


def _composite(lower: Lower, node: Node) -> Expr:
    written = field_text(node, "type")
    elements = parts(node.child_by_field_name("body") or node)
    if not written.startswith("map[") and (
        written.startswith("[") or of_kind(node.child_by_field_name("body") or node, "literal_element")
    ):
        return ir.Items(lower.all(elements))
    pairs = []
    for element in elements:
        key = field_text(element, "key")
        is_field = key.isidentifier() and not written.startswith("map[")
        pairs.append((ir.Lit(key) if is_field else lower.field(element, "key"), lower.field(element, "value")))
    return ir.Table(pairs, "" if written.startswith("map[") else written)


def _slice(lower: Lower, node: Node) -> Expr:
    bounds = [lower.field(node, "start"), lower.field(node, "end")]
    return common.method(lower.field(node, "operand"), "slice", bounds, node)


def _for(lower: Lower, node: Node) -> Expr:
    header, body = parts(node)[0], lower.field(node, "body")
    if header.type == "range_clause":
        target, over = lower.field(header, "left"), lower.field(header, "right")
        if not isinstance(target, ir.Items):
            target = ir.Items((target, NOTHING))
        return ir.Block((ir.Each(target, common.method(over, "entries", (), node), body, node),), scoped=True)
    if header.type in ("for_clause", "block"):
        return control.loop()(lower, node)
    return ir.While(lower(header), body, NOTHING)


def _switch(lower: Lower, node: Node) -> Expr:
    cases = []
    for case in of_kind(node, "expression_case", "type_case", "communication_case", "default_case"):
        tests = [control.equals_subject(lower(child), child) for child in parts(case.child_by_field_name("value"))]
        statements = [child for listed in of_kind(case, "statement_list") for child in parts(listed)]
        falls = any(child.type == "fallthrough_statement" for child in statements)
        cases.append(
            SwitchCase(tests or ([] if case.type == "default_case" else [ANYTHING]), lower.all(statements), falls)
        )
    value = node.child_by_field_name("value")
    about = lower(value) if value else ir.Lit(True)
    if alias := node.child_by_field_name("alias"):
        about = ir.Assign(lower(alias), about, node, "block")
    return ir.Block((lower.field(node, "initializer"), control.switch(about, cases, node)), scoped=True)


def _parameters(declared: Node | None) -> list[ir.Param]:
    return [
        ir.Param(
            ir.Name(text(name), child), type_name(child.child_by_field_name("type")), variadic="variadic" in child.type
        )
        for child in parts(declared)
        for name in of_kind(child, "identifier") or [child]
    ]


def _function(lower: Lower, node: Node) -> Expr:
    self_name = "".join(receiver.name for receiver in _parameters(node.child_by_field_name("receiver")))
    params = _parameters(node.child_by_field_name("parameters"))
    body = common.body_of(lower, node.child_by_field_name("body"))
    return ir.Function(field_text(node, "name"), params, body, node, "", self_name)


LOWER = common.table(
    {
        "source_file": _file,
        "statement_list": common.steps,
        "block": common.block,
        "package_clause type_declaration nil": common.skip,
        "import_spec": _import,
        "identifier": common.name,
        "int_literal float_literal": common.number,
        "true": common.always(ir.Lit(True)),
        "false": common.always(ir.Lit(False)),
        "interpreted_string_literal raw_string_literal rune_literal": common.quoted,
        "expression_list": _list,
        "composite_literal literal_value": _composite,
        "variadic_argument": common.spread,
        "type_assertion_expression": common.first,
        "type_conversion_expression": common.last,
        "labeled_statement": control.labelled,
        "selector_expression": common.attribute("operand", "field"),
        "index_expression": common.index("operand", "index"),
        "slice_expression": _slice,
        "call_expression": common.call,
        "binary_expression": common.binary,
        "unary_expression inc_statement dec_statement": common.unary,
        "assignment_statement short_var_declaration": _assignment,
        "var_spec const_spec": _spec,
        "if_statement": control.conditional,
        "expression_switch_statement type_switch_statement select_statement": _switch,
        "for_statement": _for,
        "return_statement": control.jump("return"),
        "break_statement": control.jump("break"),
        "continue_statement": control.jump("continue"),
        "function_declaration method_declaration func_literal": _function,
    }
)

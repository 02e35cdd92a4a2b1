"""C#'s node kinds."""

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.ir import ANYTHING, NOTHING, Expr, text
from bot.validators.injection.lowering import common, control
from bot.validators.injection.lowering.common import Lower, field_text, of_kind, parts, type_name
from bot.validators.injection.lowering.control import SwitchCase


def _marks(node: Node) -> str:
    return " ".join(map(text, of_kind(node, "attribute_list", "modifier")))


def _declaration(lower: Lower, node: Node) -> Expr:
    kind = type_name(node.child_by_field_name("type"))
    declared = []
    for child in of_kind(node, "variable_declarator"):
        target, value, *_ = *lower.all(parts(child)), ANYTHING, ANYTHING
        if isinstance(value, ir.Call) and isinstance(value.callee, ir.External) and not value.callee.path:
            value.callee.path = kind
        declared.append(ir.Assign(target, value, child, "block", kind))
    return ir.Block(declared)


def _property(lower: Lower, node: Node) -> Expr:
    value = node.child_by_field_name("value")
    marks = _marks(node)
    bound = ir.External(type_name(of_kind(node, "attribute_list")[0]), node) if "[" in marks else ANYTHING
    kind = type_name(node.child_by_field_name("type"))
    initial = ir.Op("mix", (bound, lower(value))) if "set" in field_text(node, "accessors") else lower(value)
    return ir.Assign(lower.field(node, "name"), initial if value else bound, node, "block", kind)


def _graft(lower: Lower, owner: Expr, node: Node) -> Expr:
    """Joins the part after `?` to the part before it."""
    if node.type == "member_binding_expression":
        return ir.Attr(owner, field_text(node, "name"), node)
    if node.type == "element_binding_expression":
        return ir.Index(owner, common.first(lower, node))
    if not (inner := parts(node)):
        return owner
    owner = _graft(lower, owner, inner[0])
    if node.type == "invocation_expression":
        return common.call_of(lower, owner, inner[-1], node)
    if node.type == "member_access_expression":
        return ir.Attr(owner, field_text(node, "name"), node)
    return _graft(lower, owner, inner[-1]) if node.type == "conditional_access_expression" else owner


def _new(lower: Lower, node: Node) -> Expr:
    arguments = next(iter(of_kind(node, "argument_list")), None)
    made = common.call_of(lower, ir.External(type_name(node.child_by_field_name("type")), node), arguments, node)
    settings = [child for initializer in of_kind(node, "initializer_expression") for child in parts(initializer)]
    if not settings:
        return made
    new = ir.Name(f"<{node.start_byte}>", node)
    steps: list[Expr] = [ir.Assign(new, made, node, "block")]
    for child in settings:
        left = child.child_by_field_name("left")
        if left and child.type == "assignment_expression":
            target = ir.Attr(new, text(left), child) if left.type == "identifier" else _graft(lower, new, left)
            steps.append(ir.Assign(target, lower.field(child, "right"), child))
        else:
            values = parts(child) if child.type == "initializer_expression" else [child]
            steps.append(common.method(new, "Add", lower.all(values), child))
    return ir.Block([*steps, new])


def _array(lower: Lower, node: Node) -> Expr:
    return next(iter(lower.all(of_kind(node, "initializer_expression"))), ir.Items(()))


def _pattern(lower: Lower, node: Node) -> Expr:
    """The test that a pattern stands for."""
    inner = [_pattern(lower, part) for part in parts(node) if part.type.endswith("pattern")]
    match node.type:
        case "constant_pattern":
            return control.equals_subject(common.first(lower, node), node)
        case "or_pattern" | "and_pattern" | "parenthesized_pattern":
            return ir.Op("or" if node.type == "or_pattern" else "and", inner)
        case "negated_pattern":
            return ir.Op("not", inner)
        case "discard":
            return ir.Lit(True)
        case "when_clause":
            return common.first(lower, node)
    kind = type_name(node.child_by_field_name("type"))
    return ir.Block((ir.Assign(lower.field(node, "name"), control.subject(node), node, "block", kind), ANYTHING))


def _is(lower: Lower, node: Node) -> Expr:
    about = ir.Assign(control.subject(node), lower.field(node, "expression"), node, "block")
    return ir.Block((about, _pattern(lower, parts(node)[-1])))


def _switch(lower: Lower, node: Node) -> Expr:
    is_statement = node.type == "switch_statement"
    cases = []
    for case in parts(node.child_by_field_name("body")) if is_statement else parts(node)[1:]:
        labels = [part for part in parts(case) if part.type.endswith(("pattern", "discard", "when_clause"))]
        tests: list[Expr] = [ir.Op("and", [_pattern(lower, label) for label in labels])] if labels else []
        cases.append(SwitchCase(tests, lower.all(parts(case)[len(labels) :]), falls_through=is_statement))
    return control.switch(common.first(lower, node), cases, node)


def _postfix(lower: Lower, node: Node) -> Expr:
    """`value!` only silences the compiler, whereas `value++` assigns."""
    return common.first(lower, node) if text(node).endswith("!") else common.unary(lower, node)


def _parameters(lower: Lower, declared: Node | None) -> list[ir.Param]:
    if declared is None or declared.type == "implicit_parameter":
        return [ir.Param(lower(declared))] if declared else []
    params = [
        ir.Param(lower.field(child, "name"), type_name(child.child_by_field_name("type")), _marks(child))
        for child in of_kind(declared, "parameter")
    ]
    return params + [ir.Param(lower(rest), variadic=True) for rest in declared.children_by_field_name("name")]


def _function(lower: Lower, node: Node) -> Expr:
    if not (body := node.child_by_field_name("body") or next(iter(of_kind(node, "block")), None)):
        return NOTHING
    name = ir.CONSTRUCTOR if node.type == "constructor_declaration" else field_text(node, "name")
    params = _parameters(lower, node.child_by_field_name("parameters"))
    marks = _marks(node)
    if not name and (argument := node.parent) and argument.parent and (site := argument.parent.parent):
        # A lambda is marked by the method that it is handed to, such as `MapGet`.
        callee = site.child_by_field_name("function")
        marks += f" .{field_text(callee, 'name')}(" if callee else ""
    self_name = "this" if node.type.endswith("declaration") else ""
    return ir.Function(name, params, common.body_of(lower, body), node, marks, self_name)


def _class(lower: Lower, node: Node) -> Expr:
    bases = [type_name(base) for listed in of_kind(node, "base_list") for base in parts(listed)]
    primary = _parameters(lower, next(iter(of_kind(node, "parameter_list")), None))
    fields = [ir.Assign(child.target, ANYTHING, node, "block", child.type) for child in primary]
    members = lower.all(parts(node.child_by_field_name("body")))
    return ir.Class(field_text(node, "name"), bases, [*fields, *members], _marks(node))


LOWER = common.table(
    {
        "compilation_unit declaration_list file_scoped_namespace_declaration": common.steps,
        "using_statement lock_statement": common.steps,
        "block": common.block,
        "using_directive null_literal attribute_list modifier enum_declaration qualified_name": common.skip,
        "identifier this predefined_type implicit_parameter": common.name,
        "base": lambda _, node: ir.Name("super", node),
        "integer_literal real_literal": common.number,
        "boolean_literal": lambda _, node: ir.Lit(text(node) == "true"),
        "string_literal verbatim_string_literal raw_string_literal character_literal": common.quoted,
        "interpolated_string_expression": common.interpolated,
        "initializer_expression collection_expression tuple_expression tuple_pattern": common.items,
        "parenthesized_variable_designation anonymous_object_creation_expression": common.items,
        "array_creation_expression implicit_array_creation_expression": _array,
        "spread_element": common.spread,
        "generic_name as_expression": common.first,
        "namespace_declaration labeled_statement declaration_expression field_declaration": common.last,
        "member_access_expression": common.attribute("expression", "name"),
        "element_access_expression": common.index("expression", "subscript"),
        "conditional_access_expression": lambda lower, node: _graft(lower, common.first(lower, node), parts(node)[-1]),
        "invocation_expression": common.call,
        "object_creation_expression implicit_object_creation_expression": _new,
        "cast_expression": common.cast,
        "binary_expression": common.binary,
        "prefix_unary_expression": common.unary,
        "postfix_unary_expression": _postfix,
        "is_pattern_expression": _is,
        "assignment_expression": common.assignment,
        "variable_declaration": _declaration,
        "property_declaration": _property,
        "if_statement conditional_expression": control.conditional,
        "switch_statement switch_expression": _switch,
        "for_statement while_statement": control.loop(),
        "do_statement": control.do_while,
        "foreach_statement": control.for_each("left", "right"),
        "try_statement": control.attempt,
        "return_statement": control.jump("return"),
        "throw_statement throw_expression": control.jump("throw"),
        "break_statement": control.jump("break"),
        "continue_statement": control.jump("continue"),
        "method_declaration constructor_declaration local_function_statement": _function,
        "lambda_expression anonymous_method_expression": _function,
        "class_declaration record_declaration struct_declaration interface_declaration": _class,
    }
)

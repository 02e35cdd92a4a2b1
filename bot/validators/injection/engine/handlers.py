"""Which functions a framework calls with a request, and what it gives them. The patterns are in the catalogs."""

import re
from functools import cached_property

from bot.validators.injection import ir
from bot.validators.injection.catalogs import effects
from bot.validators.injection.catalogs.effects import REGISTERED, Catalog, Route
from bot.validators.injection.models.position import Position
from bot.validators.injection.models.propagation import request_data
from bot.validators.injection.models.values import HARMLESS, Closure, Data, Unknown
from bot.validators.injection.risks import ALL, PATH, URL


class RequestHandlers:
    def __init__(self, catalog: Catalog, source: bytes, position: Position) -> None:
        self._catalog = catalog
        self._routing = catalog.routing
        self._source = source
        self._position = position

    def route_of(self, closure: Closure) -> Route | None:
        if not self._routes:
            return None
        marks = self._marks(closure)
        return next((route for route in self._routes if re.search(route.marks, marks)), None)

    def returns_page(self, closure: Closure) -> bool:
        """Says whether it is a handler whose returned string is sent as HTML."""
        route = self.route_of(closure)
        if route is None or route.returns_html is None:
            return False
        marks = self._marks(closure)
        return bool(re.search(route.returns_html, marks)) and not _says(self._routing.other_type, marks)

    def has_fixed_path(self, function: ir.Function, route: Route | None) -> bool:
        if route is None or not self._routing.fixed_path:
            return False
        fixed_routes = len(re.findall(self._routing.fixed_path, function.marks))
        return fixed_routes > 0 and fixed_routes == len(re.findall(route.marks, function.marks))

    def is_routed(self, function: ir.Function) -> bool:
        return any(re.search(route.marks, function.marks) for route in self._routes)

    def arguments(self, function: ir.Function, route: Route | None) -> list[Data]:
        """Returns what the parameters hold when the caller is not in sight."""
        return [self._argument(param, function, route) for param in function.params]

    def _argument(self, param: ir.Param, function: ir.Function, route: Route | None) -> Data:
        keys = [*(f"@{word}" for word in re.findall(r"\w+", param.marks)), param.type, param.name]
        effect = next(filter(None, (self._catalog.find(key, self._catalog.parameters) for key in keys)), None)
        if isinstance(effect, effects.Is):
            return Data(effect.role)
        if not effect and not (route and self._is_bound(param, function, route)):
            name = "" if self._catalog.find(param.name) else param.name
            return Data(name, unknowns=(Unknown(param.name, is_parameter=True),))
        if _says(self._routing.constrained, param.marks) or _says(self._routing.converted, function.marks, param.name):
            return HARMLESS
        is_segment = _says(self._routing.segment, function.marks, param.name)
        if route and route.whole_path:
            is_segment = not _says(route.whole_path, function.marks, param.name)
        risks = ALL & ~PATH & ~URL if is_segment else ALL
        source = f"the parameter `{param.name}`" if param.name else "a parameter"
        origin = self._position.hop(function.at, f"{source} is request data")
        return Data("", request_data(source, origin, risks=risks), doubt=0)

    def _is_bound(self, param: ir.Param, function: ir.Function, route: Route) -> bool:
        if param.variadic or param.takes_named or not re.fullmatch(route.binds, param.type):
            return False
        if _says(self._routing.injected, param.marks):
            return False
        return bool(param.type) or _says(self._routing.untyped, function.marks, param.name)

    @cached_property
    def _routes(self) -> list[Route]:
        return [route for route in self._routing.routes if route.file.encode() in self._source]

    @cached_property
    def _registered(self) -> set[bytes]:
        if not self._routing.registration:
            return set()
        calls = re.findall(self._routing.registration.encode(), self._source)
        return {word for arguments in calls for word in re.findall(rb"\w+", arguments)}

    def _marks(self, closure: Closure) -> str:
        """Returns the marks of the function, a null character, and those of its class."""
        function, kind = closure.overloads[0], closure.scope.type
        marks = function.marks
        if function.name.encode() in self._registered:
            marks += f" {REGISTERED}"
        if kind is None or function.name == ir.CONSTRUCTOR:
            return marks
        class_marks = kind.definition.marks
        if self._routing.class_prefix:
            class_marks = re.sub(self._routing.class_prefix, "", class_marks)
        may_be_handler = self._routing.verbs is None or function.name in self._routing.verbs
        bases = " ".join(kind.definition.bases) if may_be_handler else ""
        return f"{marks}\0{class_marks} {bases}"


def _says(pattern: str, marks: str, parameter: str = "") -> bool:
    return bool(pattern) and bool(re.search(pattern.replace("NAME", re.escape(parameter)), marks))

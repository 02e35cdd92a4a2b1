"""Lifetimes in .NET's dependency injection: nothing long-lived may hold a scoped service or a `DbContext`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.findings import Finding, digest_of
from bot.model.rules.architecture import CAPTIVE_DEPENDENCY, DBCONTEXT_LIFETIME
from bot.validators.architecture.registrations import (
    DeclaredClass,
    Lifetime,
    Need,
    Registration,
    classes_in,
    constructor_needs,
    injected_into,
    nearest,
    registrations_in,
)
from bot.validators.architecture.syntax import unshared
from bot.validators.source import SourceFile

_FRAMEWORK_SCOPED = frozenset({"IOptionsSnapshot", "UserManager", "SignInManager", "RoleManager"})
_FRAMEWORK_SINGLETONS = frozenset({"IHttpContextAccessor", "IActionContextAccessor"})
"""These read the current request on each call, so it does not matter how long someone holds one."""
_HOSTED = frozenset({"BackgroundService", "IHostedService"})
_COMPONENTS = frozenset({"ComponentBase", "LayoutComponentBase", "OwningComponentBase"})


def needs(changed: Sequence[str], settings: Settings) -> Callable[[str], bool] | None:
    kinds = PathKinds(settings)

    def is_wanted(path: str) -> bool:
        return path.endswith((".cs", ".razor")) and kinds.is_source(path)

    return is_wanted if any(map(is_wanted, changed)) else None


def essence(file: SourceFile) -> Iterator[tuple[object, ...]]:
    """Yields all that `check` takes from a file but the lines. While it is the same, the solution need not be read."""
    for declared in classes_in({file.path: file}):
        yield declared.name, declared.base, [need.type for need in constructor_needs(declared, file)]
    for registration in registrations_in(file):
        yield (
            registration.service,
            registration.implementation,
            registration.lifetime,
            registration.needs and [need.type for need in registration.needs],
        )
    for injected in injected_into(file):
        yield (injected.type,)


def check(files: Mapping[str, SourceFile], settings: Settings) -> Iterator[Finding]:
    solution = _Solution(files)
    yield from solution.contexts_in_components()
    yield from dict.fromkeys(solution.captives())


class _Solution:
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._files = files
        self._classes: dict[str, list[DeclaredClass]] = defaultdict(list)
        self._registered: dict[str, list[Registration]] = defaultdict(list)
        self._constructors: dict[DeclaredClass, list[Need]] = {}
        self._parsed = lru_cache(maxsize=8)(lambda path: unshared(files[path]))
        for declared in classes_in(files):
            self._classes[declared.name].append(declared)
        for file in files.values():
            for registration in registrations_in(unshared(file)):
                self._registered[registration.service].append(registration)

    def contexts_in_components(self) -> Iterator[Finding]:
        asked = [need for file in self._files.values() for need in injected_into(unshared(file))]
        for declared in self._all_classes():
            if declared.base in _COMPONENTS or declared.path.endswith(f"{declared.name}.razor.cs"):
                asked += self._constructor(declared)
        for need in asked:
            if self._is_context(need.type):
                message = f"A component is given `{need.type}`, which it then shares for as long as the circuit lives."
                yield DBCONTEXT_LIFETIME.finding(need.path, need.line, message, fingerprint=need.type)

    def captives(self) -> Iterator[Finding]:
        for singleton in self._singletons():
            for need in self._needs(singleton):
                if chain := self._way_to_scoped(need.type, singleton.path):
                    *between, captive = chain
                    rule = DBCONTEXT_LIFETIME if self._is_context(captive) else CAPTIVE_DEPENDENCY
                    through = f" through `{'`, `'.join(between)}`" if between else ""
                    message = f"The singleton `{singleton.implementation}` holds the scoped `{captive}`{through}."
                    fingerprint = digest_of(singleton.implementation, captive)
                    yield rule.finding(need.path, need.line, message, fingerprint=fingerprint)

    def _singletons(self) -> Iterator[Registration]:
        registered = [registration for group in self._registered.values() for registration in group]
        yield from (registration for registration in registered if registration.lifetime is Lifetime.SINGLETON)
        known = {registration.implementation for registration in registered}
        for declared in self._all_classes():
            if declared.name not in known and (declared.base in _HOSTED or self._is_middleware(declared)):
                yield Registration(declared.name, declared.name, Lifetime.SINGLETON, declared.path)

    def _is_middleware(self, declared: DeclaredClass) -> bool:
        """Conventional middleware is built once."""
        is_possible = b"RequestDelegate" in self._files[declared.path].data
        return is_possible and any(need.type == "RequestDelegate" for need in self._constructor(declared))

    def _way_to_scoped(self, service: str, path: str) -> tuple[str, ...] | None:
        """Returns the transient services that lead from this one to a scoped one, and that one."""
        ways: list[tuple[str, ...]] = [(service,)]
        seen = {service}
        for way in ways:
            name = way[-1]
            generic_name = _without_type_arguments(name)
            candidates = nearest(self._registered.get(name) or self._registered.get(generic_name, ()), path)
            lifetimes = {registration.lifetime for registration in candidates}
            if Lifetime.SINGLETON in lifetimes or name in _FRAMEWORK_SINGLETONS:
                continue
            if lifetimes == {Lifetime.SCOPED} or self._is_context(name) or generic_name in _FRAMEWORK_SCOPED:
                return way
            for need in (need for registration in candidates for need in self._needs(registration)):
                if need.type not in seen:
                    seen.add(need.type)
                    ways.append((*way, need.type))
        return None

    def _needs(self, registration: Registration) -> Sequence[Need]:
        if registration.needs is not None:
            return registration.needs
        parts = nearest(self._classes.get(_without_type_arguments(registration.implementation), ()), registration.path)
        return [need for declared in parts for need in self._constructor(declared)]

    def _constructor(self, declared: DeclaredClass) -> list[Need]:
        if declared not in self._constructors:
            self._constructors[declared] = constructor_needs(declared, self._parsed(declared.path))
        return self._constructors[declared]

    def _is_context(self, name: str) -> bool:
        """Goes by what it derives from. A class that is not in the repository has only its name to go by."""
        seen = set()
        while name in self._classes and name not in seen:
            seen.add(name)
            name = max(declared.base for declared in self._classes[name])
        return re.fullmatch(r"\w*DbContext", name) is not None and name not in seen

    def _all_classes(self) -> Iterator[DeclaredClass]:
        return (declared for group in self._classes.values() for declared in group)


def _without_type_arguments(name: str) -> str:
    return name.partition("<")[0]

"""What is known about particular NuGet packages: which move together, and which .NET each needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.model.findings import Finding, Rule, Severity
from bot.model.regex import regex
from bot.model.rules.packages import DOTNET_10, MIXED_MAJORS, TARGET_FRAMEWORK
from bot.validators.packages.nuget.graph import Package, Target

_EF_PROVIDER = regex(
    r"microsoft\.entityframeworkcore\.(?:sqlserver|sqlite(?:\.core)?|inmemory|cosmos)"
    r"|npgsql\.entityframeworkcore\.postgresql|pomelo\.entityframeworkcore\.mysql|(?:mysql|oracle)\.entityframeworkcore"
)
_EF_CORE = regex(
    r"microsoft\.entityframeworkcore(?:\.(?:relational|proxies|design|tools))?"
    r"|microsoft\.aspnetcore\.(?:identity|diagnostics|dataprotection)\.entityframeworkcore"
)
_EF_TOOLING = regex(r"microsoft\.entityframeworkcore\.(?:design|tools)")
_EF_NEEDS_DOTNET = {6: 6, 7: 6, 8: 8, 9: 8, 10: 10}
_ASPNET = regex(
    r"microsoft\.aspnetcore\.(?:openapi|testhost|mvc\.(?:testing|newtonsoftjson|razor\.runtimecompilation)|identity\.ui"
    r"|authentication\.(?:jwtbearer|openidconnect|google|facebook|microsoftaccount|negotiate|certificate)"
    r"|components\.(?:web|authorization|quickgrid|webassembly(?:\.(?:server|authentication))?)"
    r"|(?:identity|diagnostics)\.entityframeworkcore)"
)
"""Each major version from 6 on is built only for the .NET of that number."""


@dataclass(frozen=True)
class Misfit:
    name: str
    majors: range
    problem: str
    fix: str
    beside: str = ""
    """A package that must be there too, at version 10 or later."""
    severity: Severity = Severity.ERROR


_OPENAPI = "microsoft.aspnetcore.openapi"
_MISFITS = (
    *(
        Misfit(
            name,
            range(10),
            "is built for Microsoft.OpenApi 1, but ASP.NET Core 10 brings version 2",
            "Upgrade it to 10 or later.",
            _OPENAPI,
        )
        for name in ("swashbuckle.aspnetcore", "swashbuckle.aspnetcore.swagger", "swashbuckle.aspnetcore.swaggergen")
    ),
    Misfit("microsoft.openapi", range(2), "is below the version 2 that ASP.NET Core 10 needs", "Use 2.x.", _OPENAPI),
    Misfit(
        "microsoft.aspnetcore.all", range(100), "is not supported after .NET Core 2", "Remove it, and use the Web SDK."
    ),
    Misfit(
        "system.linq.async",
        range(7),
        "makes calls ambiguous with the LINQ for `IAsyncEnumerable` that .NET 10 has built in",
        "Remove it, or set `ExcludeAssets` to `compile`.",
        severity=Severity.WARNING,
    ),
)


def family_findings(target: Target) -> Iterator[Finding]:
    yield from _entity_framework(target)
    yield from _aspnet(target)
    yield from _too_new(target)
    if target.framework and target.framework.is_at_least(10):
        yield from _dotnet_10(target)


def _at(
    package: Package, rule: Rule, problem: str, fix: str | None = None, severity: Severity | None = None
) -> Finding:
    message, item = f"`{package.name}` {package.version} {problem}.", package.setter
    content = f"{package.name.lower()} {package.major}"
    return rule.finding(item.path, item.line, message, fingerprint=content, fix=fix, severity=severity)


def _entity_framework(target: Target) -> Iterator[Finding]:
    family = {
        key: package
        for key, package in target.everything.items()
        if package.major and (_EF_CORE.fullmatch(key) or _EF_PROVIDER.fullmatch(key))
    }
    newest = max(family.values(), key=lambda package: package.major, default=None)
    for key, package in family.items():
        # A library's lower EF Core is lifted by the restore. A provider is not, and fails on the newer core.
        if newest and package.major < newest.major and (key in target.direct or _EF_PROVIDER.fullmatch(key)):
            is_mild = _EF_TOOLING.fullmatch(key) or _ASPNET.fullmatch(key)
            problem = f"meets `{newest.name}` {newest.version} in `{target.build.path}`"
            yield _at(package, MIXED_MAJORS, problem, severity=Severity.WARNING if is_mild else None)


def _aspnet(target: Target) -> Iterator[Finding]:
    family = [package for key, package in target.direct.items() if _ASPNET.fullmatch(key) and package.major]
    newest = max(family, key=lambda package: package.major, default=None)
    for package in family:
        if target.framework and target.framework.is_at_least(10) and package.major < 10:
            yield _at(package, DOTNET_10, "is for an older ASP.NET Core", "Upgrade it to 10.", Severity.WARNING)
        elif newest and package.major < newest.major:
            yield _at(package, MIXED_MAJORS, f"meets `{newest.name}` {newest.version}", severity=Severity.WARNING)


def _too_new(target: Target) -> Iterator[Finding]:
    for key, package in target.direct.items():
        needed = None
        if _ASPNET.fullmatch(key):
            needed = package.major if package.major >= 6 else None
        elif (
            key.startswith("microsoft.")
            and "tools" not in key
            and (_EF_CORE.fullmatch(key) or _EF_PROVIDER.fullmatch(key))
        ):
            needed = _EF_NEEDS_DOTNET.get(package.major)
        # Previews are often built for the .NET before theirs.
        if needed and "-" not in package.version and target.framework and not target.framework.is_at_least(needed):
            problem = (
                f"needs .NET {needed}, but `{target.build.path}` is for {target.build.get('TargetFramework')} (NU1202)"
            )
            yield _at(package, TARGET_FRAMEWORK, problem)


def _dotnet_10(target: Target) -> Iterator[Finding]:
    for misfit in _MISFITS:
        package, beside = target.everything.get(misfit.name), target.everything.get(misfit.beside)
        if (
            package
            and package.major in misfit.majors
            and not package.version.startswith("*")
            and (not misfit.beside or (beside and beside.major >= 10))
            and not package.reference.get("ExcludeAssets")
            and (misfit.name != "microsoft.openapi" or misfit.name in target.direct)
        ):
            yield _at(package, DOTNET_10, misfit.problem, misfit.fix, misfit.severity)

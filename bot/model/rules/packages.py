"""Rules of the `packages` validator."""

from bot.model.findings import Rule, Severity

UNREADABLE = Rule(
    "packages/unreadable",
    Severity.ERROR,
    "A manifest or lock file does not parse, as after a merge conflict.",
    "Correct the manifest. Have the package manager write a lock file again.",
)
CONTRADICTION = Rule(
    "packages/contradictory-constraints",
    Severity.ERROR,
    "No version satisfies everything that an npm or Python manifest asks of one package.",
    "Make the constraints agree, or remove one.",
)
STALE_LOCK = Rule(
    "packages/stale-lock",
    Severity.ERROR,
    "A lock file no longer matches its manifest, so a frozen install fails or installs something else.",
    "Run the package manager and commit the lock file.",
)
VERSION_CONFLICT = Rule(
    "packages/version-conflict",
    Severity.ERROR,
    "A .NET project needs two NuGet versions that exclude each other. A project that only lags is a warning.",
    "Use one version in every project, for instance through Directory.Packages.props.",
)
DOWNGRADE = Rule(
    "packages/downgrade",
    Severity.ERROR,
    "A .NET project asks for a lower NuGet version than a project that it references, which fails the restore.",
    "Raise the version, or remove the direct reference.",
)
MIXED_MAJORS = Rule(
    "packages/mixed-majors",
    Severity.ERROR,
    "EF Core packages and providers of different major versions meet in one project. For ASP.NET Core, a warning.",
    "Move the whole family to one major version.",
)
CENTRAL_VERSIONS = Rule(
    "packages/central-versions",
    Severity.ERROR,
    "A NuGet version is missing, or is set where central package management forbids it.",
    "Keep versions in Directory.Packages.props, one `PackageVersion` for each `PackageReference`.",
)
TARGET_FRAMEWORK = Rule(
    "packages/target-framework",
    Severity.ERROR,
    "A .NET project references a project or package that its target framework cannot use.",
    "Raise this project's target framework, or reference something that supports it.",
)
DOTNET_10 = Rule(
    "packages/dotnet-10",
    Severity.ERROR,
    "A NuGet package is known not to fit .NET 10. One that breaks only some programs is a warning.",
    "Upgrade or replace the package.",
)

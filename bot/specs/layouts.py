"""The table of spec layouts. To add one, give it a member of `Layout` and a case in `_convention_for`."""

from collections.abc import Iterable, Mapping
from posixpath import normpath
from typing import assert_never

from bot.config.settings import CustomLayout
from bot.model.specs.features import Convention, DocumentRole, Feature, Layout

_USUAL_ARCHIVES = ("archive", "archived", "_archive", "_archived", ".archive", "completed", "_completed", "done")
_GSD_RECORDS = (
    "*SUMMARY.md",
    "*VERIFICATION.md",
    "*VALIDATION.md",
    "*UAT.md",
    "*REVIEW.md",
    "*REVIEWS.md",
    "*REVIEW-FIX.md",
    "*SECURITY.md",
    "*DISCUSSION-LOG.md",
    "*LEARNINGS.md",
    "*USER-SETUP.md",
    "*deferred-items.md",
    ".continue-here*.md",
    ".gitkeep",
)


def _convention_for(layout: Layout) -> Convention | None:
    match layout:
        case Layout.MORPH:
            return Convention(
                name="morph",
                layout=Layout.MORPH,
                root=".morph/features",
                documents={
                    "proposal.md": DocumentRole.PROPOSAL,
                    "context.md": DocumentRole.CONTEXT,
                    "uiux.md": DocumentRole.UIUX,
                    "spec.md": DocumentRole.SPEC,
                },
                task_files=("tasks.json", "tasks.yml", "tasks.yaml", "tasks.md"),
                archives=(".morph/features/archive",),
            )
        case Layout.SPECKIT:
            return Convention(
                name="speckit",
                layout=Layout.SPECKIT,
                root="specs",
                documents={"spec.md": DocumentRole.SPEC, "plan.md": DocumentRole.PLAN},
                archives=tuple(f"specs/{name}" for name in _USUAL_ARCHIVES),
                standing=(".specify/memory/constitution.md", "memory/constitution.md"),
                tool_folder=".specify",
                shares_root=True,
            )
        case Layout.OPENSPEC:
            return Convention(
                name="openspec",
                layout=Layout.OPENSPEC,
                root="openspec/changes",
                documents={
                    "proposal.md": DocumentRole.PROPOSAL,
                    "specs/": DocumentRole.SPEC,
                    "design.md": DocumentRole.PLAN,
                },
                archives=("openspec/changes/archive",),
                standing=("openspec/specs",),
                tool_folder="openspec",
            )
        case Layout.KIRO:
            return Convention(
                name="kiro",
                layout=Layout.KIRO,
                root=".kiro/specs",
                documents={
                    "requirements.md": DocumentRole.SPEC,
                    "bugfix.md": DocumentRole.SPEC,
                    "design.md": DocumentRole.PLAN,
                },
                archives=tuple(f".kiro/specs/{name}" for name in _USUAL_ARCHIVES),
                standing=(".kiro/steering",),
                tool_folder=".kiro",
            )
        case Layout.GSD:
            return Convention(
                name="gsd",
                layout=Layout.GSD,
                root=".planning/phases",
                documents={
                    "CONTEXT.md": DocumentRole.SPEC,
                    "*-CONTEXT.md": DocumentRole.SPEC,
                    "*UI-SPEC.md": DocumentRole.UIUX,
                    "*-SPEC.md": DocumentRole.SPEC,
                },
                task_files=("PLAN.md", "*-PLAN.md"),
                archives=(".planning/milestones/*-phases",),
                standing=(".planning/REQUIREMENTS.md",),
                records=_GSD_RECORDS,
                tool_folder=".planning",
            )
        case Layout.CUSTOM:
            return None  # The settings describe these.
        case _:
            assert_never(layout)


_BUILT_IN = [convention for convention in map(_convention_for, Layout) if convention]
CONVENTIONS: Mapping[Layout, Convention] = {convention.layout: convention for convention in _BUILT_IN}


def conventions_with(custom: Iterable[CustomLayout]) -> list[Convention]:
    """Returns every layout to read. The team's own come first, so that one can take over a built-in root."""
    return [*map(_custom_convention, custom), *_BUILT_IN]


def convention_of(feature: Feature) -> Convention:
    return feature.convention or CONVENTIONS[feature.layout]


def document_path(feature: Feature, role: DocumentRole) -> str | None:
    """Returns where a new document with this role belongs, or None if the layout has no such document."""
    name = convention_of(feature).name_of(role)
    folder_name = feature.path.rpartition("/")[2]
    if name is None:
        return None
    if name.endswith("/"):
        name += f"{folder_name}/spec.md"
    if feature.layout is Layout.GSD:
        number = folder_name.partition("-")[0]
        name = f"{number}-01-{name}" if role is DocumentRole.TASKS else f"{number}-{name}"
    return f"{feature.path}/{name}"


def is_markdown(path: str) -> bool:
    return path.lower().endswith(".md")


def is_plan(name: str) -> bool:
    """Returns whether this file of a GSD phase is one of its plans."""
    return "/" not in name and (name == "PLAN.md" or name.endswith("-PLAN.md"))


def _custom_convention(layout: CustomLayout) -> Convention:
    documents = dict.fromkeys(layout.spec, DocumentRole.SPEC) | dict.fromkeys(layout.design, DocumentRole.PLAN)
    root = _tidy(layout.root)
    # An archive's bare name, such as `done`, means a folder of the root.
    archives = [path if "/" in path else f"{root}/{path}" for path in map(_tidy, layout.archive)]
    return Convention(
        name=layout.name,
        layout=Layout.CUSTOM,
        root=root,
        documents={name: role for name, role in documents.items() if name not in layout.tasks},
        task_files=layout.tasks,
        archives=tuple(archives),
        standing=tuple(map(_tidy, layout.standing)),
        records=layout.records,
        shares_root=True,
    )


def _tidy(path: str) -> str:
    return normpath(path.replace("\\", "/")).strip("/")

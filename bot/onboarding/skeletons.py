"""The documents that `morph feature` starts. Each comment says what to write in its place."""

from bot.model.specs.features import DocumentRole, Layout

_PROPOSAL = """\
## What Changes

<!-- What users will be able to do, and what is left out. -->

## Impact

<!-- The code, data and interfaces that this touches, and what could break. -->
"""
_CONTEXT = """\
## Code to know

<!-- The modules that this builds on, and the conventions that they follow. -->

## Constraints

<!-- Versions, limits and standards that the design must respect. -->
"""
_UIUX = """\
## Flows

<!-- Each thing that a user does, step by step. -->

## Screens and states

<!-- What is shown while loading, when empty, on success and on failure; how it works by keyboard. -->
"""
_SPEC = """\
## Requirements

<!-- One testable statement a line: `- **FR-001**: The system MUST ...`.
     Mark what is undecided with `[NEEDS CLARIFICATION: your question]`. -->

## Acceptance scenarios

<!-- Given, when, then: how anyone can tell that it works. Include the cases that should fail. -->
"""
_KIRO_REQUIREMENTS = """\
## Requirements

<!-- For each: a heading `### Requirement 1`, a user story, and a numbered list of acceptance criteria
     such as `1. WHEN ... THEN the system SHALL ...`. -->
"""
_DELTA = """\
## ADDED Requirements

### Requirement: <!-- its name -->

<!-- What the system SHALL do. -->

#### Scenario: <!-- its name -->

- **WHEN** <!-- this happens -->
- **THEN** <!-- this follows -->
"""
_PLAN = """\
## Approach

<!-- The components, their interfaces and their data. -->

## Decisions

<!-- What was chosen, over what, and why. -->

## Testing

<!-- How the requirements will be shown to hold. -->
"""
_TASKS = "<!-- One box a task, naming the files that it changes:\n{example}\n-->\n"
_PLAIN_EXAMPLE = "- [ ] Add the model in src/model.py"
_GSD_PLAN = """\
---
wave: 1
depends_on: []
requirements: []
---

<objective>
<!-- What this plan achieves, and why. -->
</objective>

<tasks>
<!-- For each task, a `task` element with `name`, `files`, `action`, `verify` and `done` inside it. -->
</tasks>
"""
_EXAMPLES = {
    Layout.SPECKIT: "- [ ] T001 Add the model in src/model.py\n- [ ] T002 [P] Test it in tests/test_model.py",
    Layout.OPENSPEC: "## 1. Model\n- [ ] 1.1 Add the model in src/model.py",
    Layout.KIRO: "- [ ] 1. Add the model in src/model.py\n  - _Requirements: 1.1_",
}
_SECTIONS = {
    DocumentRole.PROPOSAL: ("Proposal", _PROPOSAL),
    DocumentRole.CONTEXT: ("Context", _CONTEXT),
    DocumentRole.UIUX: ("User experience", _UIUX),
    DocumentRole.SPEC: ("Specification", _SPEC),
    DocumentRole.PLAN: ("Design", _PLAN),
}
_OWN_SECTIONS = {
    (Layout.KIRO, DocumentRole.SPEC): ("Requirements", _KIRO_REQUIREMENTS),
    (Layout.OPENSPEC, DocumentRole.SPEC): ("Changes to the spec", _DELTA),
    (Layout.SPECKIT, DocumentRole.PLAN): ("Implementation plan", _PLAN),
}


def skeleton(layout: Layout, role: DocumentRole, name: str, opening: str = "") -> str:
    """Returns the text with which a document starts. `opening` goes under its title."""
    if (layout, role) == (Layout.MORPH, DocumentRole.TASKS):
        return '{\n  "tasks": []\n}\n'
    if (layout, role) == (Layout.GSD, DocumentRole.TASKS):
        return _GSD_PLAN
    if role is DocumentRole.TASKS:
        title, sections = "Tasks", _TASKS.format(example=_EXAMPLES.get(layout, _PLAIN_EXAMPLE))
    else:
        title, sections = _OWN_SECTIONS.get((layout, role)) or _SECTIONS[role]
    return "\n\n".join(filter(None, [f"# {title}: {name}", opening, sections]))

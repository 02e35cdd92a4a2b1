"""What `morph prove` found out: whether the tests would notice if a change were undone or broken."""

from dataclasses import dataclass

MOST_FUNCTIONS = 200
"""`morph prove` tries no more functions than this, and a report may list no more."""

# Why morph cannot tell.
ALREADY_FAILING = "the tests fail with the change as it is"
FLAKY = "the tests are flaky"
OUT_OF_TIME = "the time ran out; raise `prove.seconds`, or name a quicker `prove.command`"
DOES_NOT_BUILD = "the altered code does not compile, or a linter in the test command rejects it"
NOT_LOADED = "the tests load this code from somewhere else, such as an installed package or an old build"
NO_SOURCE = "no source file changes"
NO_TESTS = "no test changes, and there is no `tests.command` to run the others"
REASONS = (ALREADY_FAILING, FLAKY, OUT_OF_TIME, DOES_NOT_BUILD, NOT_LOADED, NO_SOURCE, NO_TESTS)

PROVE_WORKFLOW = "morph prove"


@dataclass(frozen=True, slots=True)
class FunctionProof:
    path: str
    name: str
    line: int
    tested: bool | None = None
    """Whether a test fails when the function's body is replaced by a trivial one. None means "cannot tell"."""
    reason: str = ""
    """Why morph cannot tell."""


@dataclass(frozen=True, slots=True)
class Proof:
    fails_without_change: bool | None = None
    """Whether the change's tests fail against the old source. None means "cannot tell"."""
    reason: str = ""
    """Why morph cannot tell."""
    functions: tuple[FunctionProof, ...] = ()
    left_out: int = 0
    """How many changed functions were not tried, because there are more than `MOST_FUNCTIONS`."""
    problems: tuple[str, ...] = ()
    """What is wrong with CI's report, such as that it is missing or is for another commit."""

    @property
    def tested(self) -> tuple[FunctionProof, ...]:
        return tuple(function for function in self.functions if function.tested)

    @property
    def untested(self) -> tuple[FunctionProof, ...]:
        return tuple(function for function in self.functions if function.tested is False)

    @property
    def undecided(self) -> tuple[FunctionProof, ...]:
        return tuple(function for function in self.functions if function.tested is None)

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.check.reports.reruns import current_artifacts
from bot.model.github.pull import Artifact, Check, Conclusion, WorkflowRun


def at(minute):
    return datetime(2026, 1, 1, 0, minute, tzinfo=UTC)


RUN = WorkflowRun(1, "CI", Conclusion.SUCCESS, at(30), attempt=2)


def sort_out(jobs, uploads, run=RUN):
    checks = [
        Check(name, Conclusion.SUCCESS, run=run, started_at=at(start), finished_at=at(start + 5))
        for name, start in jobs.items()
    ]
    artifacts = [Artifact(minute, name, 1, False, at(minute)) for minute, name in uploads.items()]
    return tuple([artifact.id for artifact in group] for group in current_artifacts(run, checks, artifacts))


@pytest.mark.parametrize(
    ("jobs", "uploads", "current", "voided"),
    [
        ({"test": 20}, {4: "results"}, [], [4]),
        ({"test": 20}, {4: "results", 24: "results"}, [24], []),
        ({"test": 20}, {4: "results-1", 24: "results-2"}, [24], []),
        ({"test": 0, "lint": 20}, {4: "results"}, [4], []),
        ({"build": 0, "smoke test": 20}, {4: "test-results"}, [4], []),
        ({"test": 20, "lint": 0}, {4: "results", 24: "results"}, [24], []),
        ({"test (linux)": 0, "test (mac)": 20}, {3: "results-linux", 4: "results-mac"}, [3], [4]),
        ({"test (3.11)": 0, "test (3.12)": 20}, {4: "results-3.11", 24: "results-3.12"}, [4, 24], []),
    ],
)
def test_a_rerun_voids_what_the_same_job_uploaded_before(jobs, uploads, current, voided):
    assert sort_out(jobs, uploads) == (current, voided)


def test_everything_from_a_first_attempt_counts():
    assert sort_out({"test": 20}, {4: "results"}, replace(RUN, attempt=1)) == ([4], [])

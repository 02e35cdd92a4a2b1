"""CI, as the repository's pipeline runs it. Each result goes to the stand-in and to the oracle."""

from tests.scenarios.world import junit
from tests.simulation.oracle import ci
from tests.simulation.oracle.content import changed_paths
from tests.simulation.oracle.facts import Check

ALL_PASS = (20, 0, 0)


class Runners:
    def __init__(self, github, model, reached, tell):
        self.github, self.model, self.reached, self.tell = github, model, reached, tell

    def jobs(self, pull):
        """Returns the jobs that run on the head, whether or not they have started."""
        pipeline, request = self.model.pipeline, self.model.requests[pull.number]
        jobs = ci.triggered_jobs(self.model, request)
        if pipeline.kind == "service":
            jobs += ["label", "test"] if pipeline.labeler else ["test"]
        if pipeline.kind == "push" and not request.from_fork and _last_push_changed_python(request):
            jobs.append("test")
        return list(dict.fromkeys([*jobs, *self.model.checks[pull.head]]))

    def unfinished(self, pull):
        checks = self.model.checks[pull.head]
        return [name for name in self.jobs(pull) if name not in checks or checks[name].result == "running"]

    def passes(self, pull):
        """Runs every job that has not passed yet, and it passes."""
        checks = self.model.checks[pull.head]
        for name in self.jobs(pull):
            if name not in checks or checks[name].result != "success" or checks[name].report not in (None, ALL_PASS):
                self.reports(pull, name, "success")

    def reports(self, pull, name, result, counts=ALL_PASS):
        pipeline = self.model.pipeline
        if name == "test" and pipeline.skips_drafts and pull.draft:
            result = "skipped"
        uploads = name == "test" and pipeline.is_workflow and result in ("success", "failure")
        event = pipeline.kind if name == "test" else "pull_request"
        result = self._post(pull, pull.head, name, result, event, counts if uploads else None)
        self.reached[f"CI {result}"] += 1
        self.tell(f"CI on {pull}: {name} is {result}" + (f" with {counts}" if uploads else ""))

    def reports_on_base(self, name, result):
        sha = self.github.repo.branch("main")
        self._post(sha, sha, name, result, "push", None)
        self.reached[f"base {result}"] += 1
        self.tell(f"CI on main at {sha[:7]}: {name} is {result}")

    def _post(self, target, sha, name, result, event, counts):
        workflow = None if ci.is_from_service(self.model, name) else ci.WORKFLOW_OF_JOB[name]
        if workflow:
            artifacts = {"junit": junit(*counts)} if counts else None
            conclusion = None if result == "running" else result
            self.github.ci.reports(target, name, conclusion, artifacts, workflow, event)
        else:
            result = "failure" if result == "cancelled" else result
            self.github.ci.posts(target, name, "pending" if result == "running" else result)
        self.model.checks[sha][name] = Check(result, self.github.now(), counts)
        if result in ("failure", "cancelled"):
            self.model.ever_failed.add(name)
        return result

    def distractions(self, pull):
        """Returns what can show among the head's checks and must hold nothing up. The oracle is not told of these."""
        reports, pipeline = self.github.ci.reports, self.model.pipeline
        possible = {
            "Copilot's review runs": lambda: self.github.ci.copilot_reviews(pull, None),
            "a deployment waits for approval": lambda: reports(pull, "deploy", "waiting", workflow="Preview"),
        }
        test = self.model.checks[pull.head].get("test")
        if test and test.result == "success" and pipeline.kind == "pull_request":
            possible["a job is skipped on purpose"] = lambda: reports(pull, "publish", "skipped")
            if not pipeline.skips_drafts and "test" not in self.model.rules.optional:
                possible["a twin run is cancelled"] = lambda: reports(pull, "test", "cancelled", event="push")
        return possible


def _last_push_changed_python(request):
    head = request.version
    earlier = [version for version in request.versions if version.sha != head.sha]
    before = earlier[-1].after if earlier else head.before
    return any(path.endswith(".py") for path in changed_paths(before, head.after))

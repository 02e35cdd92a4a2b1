"""Rulesets and classic branch protection, kept as REST describes them."""

from fnmatch import fnmatchcase

_ADMIN_ROLE = 5


class Rules:
    def __init__(self, github):
        self.github = github
        self.rulesets, self.classic = {}, {}

    def add(self, ruleset):
        source = {"id": self.github.next_id(), "source_type": "Repository", "source": self.github.repository}
        self.rulesets[source["id"]] = {"target": "branch", "rules": [], "bypass_actors": []} | ruleset | source
        return self.rulesets[source["id"]]

    def protect(
        self,
        branch="main",
        statuses=(),
        reviews=0,
        strict=False,
        merge_queue=False,
        locked=False,
        app_id=None,
        merge_methods=None,
        linear=False,
    ):
        """Adds a ruleset. `locked` refuses every push; `app_id` pins who may report the statuses."""
        rules = _rules(statuses, reviews, strict, app_id, merge_methods)
        if linear:
            rules.append({"type": "required_linear_history"})
        rules += [{"type": "merge_queue"}] * merge_queue + [{"type": "update"}, {"type": "creation"}] * locked
        conditions = {"ref_name": {"include": [f"refs/heads/{branch}"], "exclude": []}}
        return self.add({"name": branch, "enforcement": "active", "conditions": conditions, "rules": rules})

    def active(self, branch):
        return [ruleset for ruleset in self.rulesets.values() if self._covers(ruleset, branch)]

    def binding(self, branch, user=None):
        """The rules on a branch, less those that this user may bypass."""
        rules = [rule for ruleset in self.active(branch) if not _bypasses(user, ruleset) for rule in ruleset["rules"]]
        classic = self.classic.get(branch)
        if classic and (classic.get("enforce_admins") or not (user and user.at_least("admin"))):
            checks = classic.get("required_status_checks") or {}
            reviews = (classic.get("required_pull_request_reviews") or {}).get("required_approving_review_count", 0)
            rules += _rules(_classic_contexts(classic), reviews, checks.get("strict", False))
        return rules

    def of(self, branch, kind, user=None):
        """The parameters of each rule of this kind."""
        return [rule.get("parameters", {}) for rule in self.binding(branch, user) if rule["type"] == kind]

    def forbidden(self, ref, user, before, after):
        """Which pushes are refused: "all", "forced" or None."""
        kinds = {rule["type"] for rule in self.binding(ref.removeprefix("refs/heads/"), user)}
        if not before or not after:
            return "all" if ("creation" if after else "deletion") in kinds else None
        if kinds & {"update", "pull_request", "required_status_checks", "merge_queue"}:
            return "all"
        return "forced" if "non_fast_forward" in kinds else None

    def summary(self, branch):
        """Classic protection, as a branch shows it."""
        classic = self.classic.get(branch, {})
        contexts, strict = (
            _classic_contexts(classic),
            (classic.get("required_status_checks") or {}).get("strict", False),
        )
        checks = {
            "contexts": contexts,
            "checks": [{"context": it, "app_id": None} for it in contexts],
            "strict": strict,
        }
        links = dict.fromkeys(("url", "contexts_url"), self.github.api_url)
        return {"enabled": bool(classic), "required_status_checks": checks | links}

    def _covers(self, ruleset, branch):
        names = ruleset.get("conditions", {}).get("ref_name", {})
        aliases = {"~ALL": "*", "~DEFAULT_BRANCH": f"refs/heads/{self.github.repo.default_branch}"}

        def matches(key):
            return any(fnmatchcase(f"refs/heads/{branch}", aliases.get(it, it)) for it in names.get(key, ()))

        enforced = ruleset["enforcement"] == "active" and ruleset["target"] == "branch"
        return enforced and matches("include") and not matches("exclude")


def _classic_contexts(protection):
    checks = protection.get("required_status_checks") or {}
    return checks.get("contexts") or [check["context"] for check in checks.get("checks", ())]


def _rules(statuses, reviews, strict, app_id=None, merge_methods=None):
    rules = [{"type": "deletion"}, {"type": "non_fast_forward"}]
    if statuses:
        checks = [{"context": context} | ({"integration_id": app_id} if app_id else {}) for context in statuses]
        parameters = {"required_status_checks": checks, "strict_required_status_checks_policy": strict}
        rules.append({"type": "required_status_checks", "parameters": parameters})
    if reviews or merge_methods:
        off = "dismiss_stale_reviews_on_push require_code_owner_review require_last_push_approval"
        parameters = dict.fromkeys([*off.split(), "required_review_thread_resolution"], False)
        if merge_methods:
            parameters["allowed_merge_methods"] = list(merge_methods)
        rules.append({"type": "pull_request", "parameters": parameters | {"required_approving_review_count": reviews}})
    return rules


def _bypasses(user, ruleset):
    actors = {(actor["actor_type"], actor.get("actor_id")) for actor in ruleset["bypass_actors"]}
    if not user:
        return False
    return ("Integration", user.app_id) in actors or (
        user.at_least("admin") and ("RepositoryRole", _ADMIN_ROLE) in actors
    )

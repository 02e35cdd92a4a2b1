"""Reads the ledger as plain JSON, to see that nothing is lost or doubled."""

import json
from collections import Counter

from tests.simulation.violation import Violation


class Audit:
    def __init__(self, github, model):
        self.github, self.model = github, model
        self._tip, self.files = None, {}
        self._ids, self._facts, self._answered = set(), Counter(), set()

    def check(self):
        repo = self.github.repo
        if (tip := repo.branch("morph-ledger")) != self._tip:
            files = {path: data for path, data in repo.files(tip).items() if path.endswith(".jsonl")}
            for path in files | self.files:
                self._read(path, self.files.get(path, b""), files.get(path, b""))
            self._tip, self.files = tip, files
        for request in self.model.requests.values():
            self._check_recorded(request)
        merges = sum(bool(pull.merged_by and pull.merged_by.is_bot) for pull in self.github.pulls.values())
        if sum(dispatch.workflow == "deploy.yml" for dispatch in self.github.dispatches) > merges:
            raise Violation(3, "a deployment was started twice")

    def _read(self, path, old, new):
        if not new.startswith(old):
            raise Violation(3, f"{path} no longer holds what it held")
        for event in map(json.loads, new[len(old) :].splitlines()):
            fact = _fact(event)
            if (path, event["id"]) in self._ids or (fact and self._facts[fact]):
                raise Violation(3, f"{path} has this twice: {event}")
            self._ids.add((path, event["id"]))
            self._facts[fact] += 1
            self._answered.add(event.get("origin", {}).get("id"))

    def _check_recorded(self, request):
        for remark in request.remarks:
            is_due = remark.witnessed and not remark.dismissed and remark.order.verb not in ("help", "recheck", "say")
            if is_due and remark.source not in self._answered:
                raise Violation(3, f"#{request.number}: {remark.by}'s {remark.order.verb} is not on record")
        if request.merge_witnessed and not self._facts["merged", request.number]:
            raise Violation(3, f"the merge of #{request.number} is not on record")


def _fact(event):
    """Names what can happen only once, whatever id it is given."""
    match event:
        case {"kind": "obeyed" | "refused"}:
            return event["origin"]["id"], json.dumps(event.get("command") or event["text"])
        case {"kind": "closed", "merge_commit": _}:
            return "merged", event["pull"]
        case {"kind": "scored", "merged": True} | {"kind": "reverted"}:
            return event["kind"], event["pull"]
    return None

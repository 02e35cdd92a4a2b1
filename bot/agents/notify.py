"""Runs the team's `notify.command` when a run ends, fails or waits for a person."""

import json
import subprocess
import tempfile
from pathlib import Path

from bot.agents.workshop import tail
from bot.formats.secrets.masking import masked_json
from bot.model.runs import Run
from bot.render.runs import run_json, summary

_SECONDS = 60
_FACTS = ("id", "feature", "status", "reason", "thread", "branch", "commit", "done", "total", "left", "candidates")
_COSTS = ("seconds", "tokens", "cost")


def notify(command: str, run: Run, folder: Path, logs: Path) -> str | None:
    """Returns what went wrong, which never fails the run. The command runs in the user's own folder."""
    whole = run_json(run)
    facts = {name: whole[name] for name in (*_FACTS, *_COSTS)}
    facts |= {"logs": str(logs), "text": summary(run, str(logs))}
    message = json.dumps(masked_json(facts)).encode() + b"\n"
    # With a file for its output, a child that the command leaves running holds nothing up.
    with tempfile.TemporaryFile() as output:
        try:
            finished = subprocess.run(
                ["sh", "-c", command], input=message, cwd=folder, stdout=output, stderr=output, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"`notify.command` was stopped after {_SECONDS} seconds."
        except OSError as error:
            return f"`notify.command` could not be started: {error}"
        if not finished.returncode:
            return None
        output.seek(0)
        said = tail(output.read().decode(errors="replace"), 300).strip()
        return f"`notify.command` exited with status {finished.returncode}. {said}".strip()

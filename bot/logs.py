"""morph's log, on standard error. It is masked, and nothing in it can become a workflow command."""

import logging
import os
import re
import sys

from bot.model.regex import regex
from bot.render.escape import plain_lines

ASK_FOR_DETAILS = "Add --verbose, or re-run the job with debug logging, to see the details."

_CREDENTIAL_VARIABLE = regex(r"TOKEN|SECRET|PASSWORD|API_?KEY", re.IGNORECASE)
_SHORTEST_CREDENTIAL = 16

_log = logging.getLogger("bot")


class _StandardErrorHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except Exception:  # logging's own report would print the record's arguments unmasked.
            return

    def format(self, record: logging.LogRecord) -> str:
        if is_verbose():
            seconds = record.relativeCreated / 1000
            text = f"morph {seconds:6.3f}s {record.name.removeprefix('bot.')}: {super().format(record)}"
        else:
            text = f"morph: {record.getMessage()}"
            if record.exc_info:
                text += f"\n{ASK_FOR_DETAILS}"
        # Every further line is marked, so that text from a pull request cannot pass for a record of its own.
        return safe_for_log(text).replace("\n", "\n  | ")


def start_logging(verbose: bool = False) -> None:
    """Shows warnings, or everything if asked to here or by the debug switch of GitHub Actions."""
    is_debugging = os.environ.get("RUNNER_DEBUG") == "1" or os.environ.get("ACTIONS_STEP_DEBUG") == "true"
    _log.setLevel(logging.DEBUG if verbose or is_debugging else logging.WARNING)
    _log.handlers = [_StandardErrorHandler()]


def is_verbose() -> bool:
    return _log.isEnabledFor(logging.DEBUG)


def safe_for_log(text: str) -> str:
    """Also masks the credentials that morph was given, whose form the scanner may not know."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_CREDENTIAL and _CREDENTIAL_VARIABLE.search(name):
            text = text.replace(value, "[redacted]")
    return plain_lines(text)

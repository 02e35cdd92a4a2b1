"""Serves an empty, public repository on 127.0.0.1 until it is interrupted or terminated.

It prints its addresses as one line of JSON. A token is its user's login: maintainer, reviewer, author, outsider or
actions.
"""

import argparse
import json
import signal
import sys
import time
from contextlib import suppress

from tests.standin import StandIn


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.standin", description=__doc__)
    parser.add_argument("--allowance", type=int, default=15_000, help="requests an hour for the token `actions`")
    allowance = parser.parse_args().allowance
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with StandIn(private=False, allowance=allowance) as github, suppress(KeyboardInterrupt):
        names = ("server_url", "api_url", "graphql_url", "repository")
        print(json.dumps({name: getattr(github, name) for name in names}), flush=True)
        while True:
            # `signal.pause()` would sleep through a signal that another thread happens to receive.
            time.sleep(0.1)


if __name__ == "__main__":
    main()

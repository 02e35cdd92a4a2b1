"""Measures a command by its CPU time, which a busy machine disturbs less than the clock."""

import resource
import subprocess


def cpu_seconds_of(command, **options):
    """Returns the user and system seconds of a command and its children, and the ended process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, ended

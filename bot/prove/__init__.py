"""`morph prove`: would the tests notice if a change were undone or broken? Start reading at `plan.py`."""

"""Tests that a change weakens, skips or deletes, and new tests that cannot fail."""

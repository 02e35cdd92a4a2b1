"""What helps a review along: where a reviewer should look, and what reviewers have said."""

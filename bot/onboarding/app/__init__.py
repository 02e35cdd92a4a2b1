"""Sets up the GitHub App that morph acts as."""

"""Takes agents' work through the quality loop: design, retries, tests and review."""

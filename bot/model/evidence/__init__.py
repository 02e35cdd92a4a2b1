"""What is known about a change beyond its findings: test results, coverage, proofs and risk."""

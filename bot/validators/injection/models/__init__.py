"""What is known about values, and what the languages' own libraries do to them."""

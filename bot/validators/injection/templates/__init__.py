"""Templates: their unescaped output is matched by pattern, and the code inside them goes to the engine."""

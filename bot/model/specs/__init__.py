"""Features, their requirements and tasks, and the workflows that they follow."""

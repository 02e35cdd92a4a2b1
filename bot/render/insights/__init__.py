"""The statistics, the inbox and the state, as text and as data."""

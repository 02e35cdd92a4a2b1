"""OpenSpec's living specs, and the deltas by which a change alters them."""

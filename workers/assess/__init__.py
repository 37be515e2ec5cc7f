"""From evidence to probabilities."""

"""Tables: events whose examples name columns."""

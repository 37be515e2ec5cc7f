"""Facts with two arguments."""

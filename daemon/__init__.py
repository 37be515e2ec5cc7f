"""The command line, configuration, and the nursery that runs the workers."""

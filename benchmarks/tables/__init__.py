"""Fitting and timing of events and tables."""

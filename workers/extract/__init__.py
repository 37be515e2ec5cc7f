"""Extraction rules, and the actor that applies them."""

"""Labelling for all types at once: checking some suggestions, and accepting the surest."""

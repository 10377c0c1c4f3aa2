"""Calling a model, on a few texts or on a file."""

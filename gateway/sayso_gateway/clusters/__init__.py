"""Clusterings and their clusters."""

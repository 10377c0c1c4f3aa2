"""Saying which utterances are, and are not, of a type."""

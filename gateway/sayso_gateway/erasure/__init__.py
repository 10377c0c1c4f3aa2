"""Removing a person's utterances, or a project, for good."""

"""Importing files of utterances into a project."""

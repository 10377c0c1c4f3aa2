"""Spans with roles, and marks of context, from which a matcher learns."""

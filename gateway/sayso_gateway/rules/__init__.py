"""A project's versioned rules, and trying them on a text."""

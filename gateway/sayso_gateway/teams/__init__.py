"""Members, tokens, limits and the audit log."""

"""Types: the intents of a taxonomy, and the edits that reshape it."""

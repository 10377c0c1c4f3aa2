"""Teams, their tokens, and the check that every request passes."""

"""Types, labels, and the recorded changes that make them."""

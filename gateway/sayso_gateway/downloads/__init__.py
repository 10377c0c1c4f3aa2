"""The files that jobs make: exports and predictions."""

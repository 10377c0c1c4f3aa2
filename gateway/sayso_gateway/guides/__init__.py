"""The labelling guide."""

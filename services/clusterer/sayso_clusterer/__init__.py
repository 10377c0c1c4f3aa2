"""Clustering: section III of Begeja et al., and a semantic method beside it."""

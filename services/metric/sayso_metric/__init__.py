"""Classifiers, the NLU metric and diagnosis: section V of Begeja et al."""

"""Data reduction: section II of Begeja et al., and sentence vectors."""

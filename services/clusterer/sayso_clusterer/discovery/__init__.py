"""What a model version does not cover in some traffic, and which of its types rose or fell."""

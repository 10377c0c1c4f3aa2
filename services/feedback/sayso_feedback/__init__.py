"""Search, relevance feedback and coverage: section IV of Begeja et al."""

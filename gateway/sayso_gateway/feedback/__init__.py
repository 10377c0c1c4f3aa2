"""Search, candidates and coverage, which the feedback service works out."""

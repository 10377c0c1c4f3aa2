"""The edges of the histograms, in seconds."""

# 0.1 is an edge because it is the goal for the 99th percentile of predictions.
CALL_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)
JOB_SECONDS = (0.1, 0.5, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 3600)

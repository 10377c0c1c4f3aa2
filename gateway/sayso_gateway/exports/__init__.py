"""A clustering as CSV files and as a report."""

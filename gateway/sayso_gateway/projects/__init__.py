"""Projects: a corpus with its rules, clusters and taxonomy."""

"""What leaves a project: a clustering's files, the reports, and utterances with their types."""

"""The REST API, with a folder for each feature."""

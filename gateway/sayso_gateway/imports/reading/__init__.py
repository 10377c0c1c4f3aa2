"""Turn an uploaded file into utterances. The entry point is `utterances.Reading`."""

"""Reading a version's trees, and interpreting sentences with its matcher."""

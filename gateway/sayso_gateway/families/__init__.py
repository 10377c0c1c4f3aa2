"""Clone families and their members."""

"""Reading the tables that several packages need. Each table still has one writer."""

"""What people ask for, how that moves over time, and what to do next."""

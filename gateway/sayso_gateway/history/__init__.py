"""Changes to types and labels: making, listing and undoing them."""
